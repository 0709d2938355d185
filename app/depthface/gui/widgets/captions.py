"""Where the captions of faces go, so that none covers another."""

from collections.abc import Iterator, Sequence
from itertools import chain

from PyQt6.QtCore import QRectF, QSizeF

_GAP = 8
_APART = 3


def place_caption(size: QSizeF, face: QRectF, room: QRectF, taken: Sequence[QRectF]) -> QRectF:
    """Under the face or, where that is taken, at the nearest free place above or below it."""
    free = (place for place in _places(size, face, room) if not any(map(place.intersects, taken)))
    return next(chain(free, _places(size, face, room)))


def _places(size: QSizeF, face: QRectF, room: QRectF) -> Iterator[QRectF]:
    width, height = size.width(), size.height()
    left = min(max(face.center().x() - width / 2, room.left()), room.right() - width)
    below, above = face.bottom() + _GAP, face.top() - _GAP - height
    for line in range(int(room.height() // height) + 1):
        step = line * (height + _APART)
        for top in (below + step, above - step):
            yield QRectF(left, max(min(top, room.bottom() - height), room.top()), width, height)
