"""A sensor serves one program. One that runs all day lets go of it while another depthface wants it."""

import math
import time

from depthface.locks import Turn

_LOOK_EVERY_S = 0.2
_SECOND_LOOK_S = 0.03


class Turns:
    def __init__(self, kinds: tuple[str, ...], *, gives_way: bool) -> None:
        self._turns = [Turn(kind) for kind in kinds]
        self._gives_way = gives_way
        self._looked_at_s = -math.inf
        self._wanted_elsewhere = False

    def must_wait(self) -> bool:
        """Call it often. For a program that does not give way it asks for the sensor, and is never true."""
        if time.monotonic() - self._looked_at_s >= _LOOK_EVERY_S:
            self._looked_at_s = time.monotonic()
            free = self._look()
            if not free and not self._wanted_elsewhere:
                # A look holds the lock for an instant, so this one may only have met another program's.
                time.sleep(_SECOND_LOOK_S)
                free = self._look()
            self._wanted_elsewhere = not free
        return self._gives_way and self._wanted_elsewhere

    def release(self) -> None:
        for turn in self._turns:
            turn.release()

    def _look(self) -> bool:
        taken = [turn.take() for turn in self._turns]
        if self._gives_way:
            self.release()
        return all(taken)
