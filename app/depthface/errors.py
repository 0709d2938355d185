"""The one kind of failure that users are meant to read."""


class DepthfaceError(Exception):
    """The message names the cause and the fix, and is shown as it is, with no traceback."""
