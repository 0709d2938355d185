"""Point clouds and meshes, turned into the one frame type.

`files` reads them, `finding` works out their unit and axes, and `drawing` makes the frame.
"""
