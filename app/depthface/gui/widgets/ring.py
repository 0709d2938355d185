"""The round picture of a face, in a ring that fills as the head turns."""

import math
from collections.abc import Sequence

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from depthface.gui import theme

SECTORS = 8
_TICKS_PER_SECTOR = 7


class Ring(QWidget):
    """A filled sector's ticks are longer and thicker, as well as green."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.setAccessibleName("Enrollment ring")
        self.setFixedSize(size, size)
        self.image: QImage | None = None
        # Clockwise from the top, as they are on the screen.
        self.sectors: Sequence[bool] = (False,) * SECTORS
        self.front = False

    def show_image(self, image: QImage | None) -> None:
        self.image = image
        self.update()

    def show_sectors(self, sectors: Sequence[bool], front: bool, mirrored: bool) -> None:
        """`sectors` run clockwise as the sensor sees them, which in a mirror is the other way round."""
        self.sectors = [sectors[-index if mirrored else index] for index in range(SECTORS)]
        self.front = front
        self.setAccessibleDescription(f"{sum(sectors)} of {SECTORS} directions done")
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        colors, radius = theme.colors(), self.width() / 2
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.translate(radius, radius)
            self._draw_face(painter, radius - 32)
            for tick in range(SECTORS * _TICKS_PER_SECTOR):
                filled = self.sectors[tick // _TICKS_PER_SECTOR]
                angle = math.tau * (tick - _TICKS_PER_SECTOR // 2) / (SECTORS * _TICKS_PER_SECTOR)
                outward = QPointF(math.sin(angle), -math.cos(angle))
                color, width, length = (colors.good, 4.5, 20) if filled else (colors.faint, 2.5, 9)
                painter.setPen(QPen(QColor(color), width, cap=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QLineF(outward * (radius - 23), outward * (radius - 23 + length)))

    def _draw_face(self, painter: QPainter, radius: float) -> None:
        area = QRectF(-radius, -radius, 2 * radius, 2 * radius)
        disc = QPainterPath()
        disc.addEllipse(area)
        painter.fillPath(disc, QColor(theme.STAGE))
        if self.image is None:
            theme.draw_icon(painter, "nobody", theme.DARK.faint, QRectF(-36, -36, 72, 72))
        else:
            painter.setClipPath(disc)
            painter.drawImage(area, self.image)
            painter.setClipping(False)
        # The rim also hides the clip's jagged edge.
        painter.strokePath(
            disc, QPen(QColor(theme.colors().good if self.front else theme.colors().border), 3)
        )
