"""Telling the user why the first start is slow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_MESSAGE = "Getting ready for this computer. This takes some seconds, at the first start only."


@contextmanager
def while_compiling(tell: Callable[[str], object]) -> Iterator[None]:
    """Calls `tell` once, on the compiling thread, if numba has to compile what it has not kept."""
    from numba.core import event

    class FirstCompilation(event.Listener):
        told = False

        def on_start(self, _: object) -> None:
            if not self.told:
                self.told = True
                tell(_MESSAGE)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompilation()):
        yield
