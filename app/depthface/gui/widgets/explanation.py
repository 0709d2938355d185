"""Why the window says what it says about one face."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QFrame, QLabel, QLayout, QSizePolicy, QSlider, QSpacerItem, QWidget

from depthface.gui import theme
from depthface.gui.pipeline.scene import TRAIL_S, Scene
from depthface.gui.widgets.looks import caption
from depthface.gui.widgets.parts import SPRING, Line, Portrait, column, draw_portrait, label, row, sure
from depthface.gui.widgets.words import elided
from depthface.recognition.results import Candidate, State

_TILE, _LARGEST_TILE = 104, 176


class HeatMap(Portrait):
    """What did most for the match, over the face."""

    def __init__(self) -> None:
        super().__init__(_TILE, "What matched")
        self.heat: QImage | None = None
        self.opacity = 1.0

    def set_percent(self, percent: int) -> None:
        self.opacity = percent / 100
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            draw_portrait(painter, QRectF(self.rect()), self.image)
            if self.heat is not None:
                painter.setOpacity(self.opacity)
                painter.drawImage(self.rect().adjusted(3, 3, -3, -3), self.heat)


class TurningFace(Portrait):
    """Asks to be drawn from another side when it is dragged, or by the arrow keys."""

    turned = pyqtSignal(float, float)

    START_DEG = (-25.0, 0.0)
    _LIMIT_DEG = 60.0

    def __init__(self) -> None:
        super().__init__(_TILE, "3D face")
        self.setAccessibleDescription("Turn it with the arrow keys")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._angles_deg = self.START_DEG
        self._grip = QPointF()

    def _turn_by(self, right_deg: float, down_deg: float) -> None:
        yaw, pitch = np.clip(
            np.add(self._angles_deg, (-right_deg, down_deg)), -self._LIMIT_DEG, self._LIMIT_DEG
        )
        self._angles_deg = (float(yaw), float(pitch))
        self.turned.emit(*self._angles_deg)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event:
            pull, self._grip = event.position() - self._grip, event.position()
            self._turn_by(pull.x(), pull.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self._angles_deg = self.START_DEG
        self._turn_by(0, 0)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        key = Qt.Key
        steps = {key.Key_Left: (-10, 0), key.Key_Right: (10, 0), key.Key_Up: (0, -10), key.Key_Down: (0, 10)}
        if event and (step := steps.get(event.key())):  # type: ignore[call-overload]
            self._turn_by(*step)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            draw_portrait(painter, QRectF(self.rect()), self.image)
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.colors().accent), 2))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 8, 8)


class Matches(QWidget):
    """The three most alike people, each with a bar."""

    _ROW = 36

    def __init__(self, portrait_of: Callable[[int], QImage | None]) -> None:
        super().__init__()
        self.setAccessibleName("Best matches")
        self.setFixedHeight(3 * self._ROW)
        self._portrait_of = portrait_of
        self.candidates: Sequence[Candidate] = ()
        self._named: int | None = None
        self._instead = ""

    def show_candidates(self, candidates: Sequence[Candidate], named: int | None, instead: str) -> None:
        self.candidates, self._named, self._instead = candidates, named, instead
        self.setAccessibleDescription(
            ", ".join(f"{one.name} {one.score:.2f}" for one in candidates) or instead
        )
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            for line, candidate in enumerate(self.candidates):
                self._draw(painter, candidate, line * self._ROW)
            if not self.candidates:
                painter.setPen(QColor(theme.colors().muted))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._instead
                )

    def _draw(self, painter: QPainter, candidate: Candidate, top: int) -> None:
        colors = theme.colors()
        draw_portrait(painter, QRectF(0, top, 32, 32), self._portrait_of(candidate.person_id))
        words = QRectF(42, top, self.width() - 42, 22)
        name = elided(candidate.name, self.fontMetrics(), words.width() - 50)
        painter.setPen(QColor(colors.text))
        painter.drawText(words, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute, name)
        painter.setPen(QColor(colors.muted))
        painter.drawText(
            words, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, f"{candidate.score:.2f}"
        )
        painter.setPen(Qt.PenStyle.NoPen)
        filled = colors.good if candidate.person_id == self._named else colors.faint
        for color, share in ((colors.raised, 1.0), (filled, max(candidate.score, 0.0))):
            painter.setBrush(QColor(color))
            painter.drawRoundedRect(QRectF(42, top + 24, words.width() * share, 5), 2.5, 2.5)


class EvidencePlot(pg.GraphicsView):  # type: ignore[misc]
    """The last seconds of a track's evidence, against what a name needs."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Evidence over time")
        self.setMinimumHeight(56)
        self.setMaximumHeight(260)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.curve = pg.PlotCurveItem(antialias=True, connect="finite")
        self.threshold = pg.InfiniteLine(angle=0)
        self._now = pg.ScatterPlotItem(size=7, pen=None)
        box = pg.ViewBox(enableMouse=False, enableMenu=False)
        box.setRange(xRange=(-TRAIL_S, 0.02 * TRAIL_S), yRange=(-0.05, 1.05), padding=0)
        for item in (self.threshold, self.curve, self._now):
            box.addItem(item)
        self.setCentralItem(box)
        self._take_colors()

    def show_trail(self, trail: Sequence[tuple[float, float]], threshold: float | None) -> None:
        times_s, scores = np.array(trail).reshape(-1, 2).T
        times_s, scores = times_s - times_s[-1:], scores.clip(0, 1)
        self.curve.setData(times_s, scores)
        last = np.flatnonzero(np.isfinite(scores))[-1:]
        self._now.setData(times_s[last], scores[last])
        self.threshold.setVisible(threshold is not None)
        self.threshold.setValue(threshold or 0)

    def _take_colors(self) -> None:
        # pyqtgraph's pens are in the screen's own pixels.
        colors, pixel = theme.colors(), self.devicePixelRatio()
        self.setBackground(colors.window)
        self.curve.setPen(pg.mkPen(colors.accent, width=2 * pixel))
        self._now.setBrush(colors.accent)
        self.threshold.setPen(pg.mkPen(colors.muted, width=pixel, style=Qt.PenStyle.DashLine))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and "_now" in vars(self):
            self._take_colors()
        super().changeEvent(event)


def _kind(text: str) -> QLabel:
    return label(text, "caption", center=True)


def _tile(picture: QWidget, title: str, kind: QLabel, meaning: str) -> QLayout:
    picture.setToolTip(f"<p>{meaning}</p>")
    return column(picture, column(label(title, center=True), kind, spacing=0), spacing=4)


class Explanation(QFrame):
    def __init__(self, portrait_of: Callable[[int], QImage | None]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Explanation")
        self.normals = Portrait(_TILE, "Surface")
        self.heat_map = HeatMap()
        self._heat_kind = _kind("saliency")
        self.solid = TurningFace()
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setAccessibleName("Opacity of what matched")
        self.opacity.setRange(0, 100)
        self.opacity.setSingleStep(5)
        self.opacity.setValue(100)
        self.opacity.valueChanged.connect(self.heat_map.set_percent)
        self.matches = Matches(portrait_of)
        self.plot = EvidencePlot()
        self.whose = Line(role="caption")
        self.verdict = Line(role="caption")
        tiles = row(
            _tile(
                self.normals,
                "Surface",
                _kind("normal map"),
                "Each color is a direction in which the skin faces.",
            ),
            _tile(
                self.heat_map,
                "What matched",
                self._heat_kind,
                "The brightest parts did most for the best match.",
            ),
            _tile(self.solid, "In 3D", _kind("drag to turn"), "The shape that the sensor measured."),
        )
        self.setLayout(
            column(
                row(label("What the sensor sees", "heading"), SPRING, self.whose),
                tiles,
                row(label("Highlight", "muted"), self.opacity, spacing=12),
                label("Best matches", "heading"),
                self.matches,
                row(label("Evidence", "heading"), SPRING, label(f"last {TRAIL_S:.0f} s", "caption")),
                self.plot,
                self.verdict,
                margin=14,
                grow=self.plot,
            )
        )
        sure(self.layout()).addItem(QSpacerItem(0, 0, vPolicy=QSizePolicy.Policy.Expanding))
        self.set_tile_size(_TILE)

    def set_tile_size(self, size: int) -> None:
        size = min(max(size, _TILE), _LARGEST_TILE)
        for tile in (self.normals, self.heat_map, self.solid):
            tile.setFixedSize(size, size)
        self.setFixedWidth(3 * size + 46)

    def show_scene(self, scene: Scene | None, anyone_enrolled: bool) -> None:
        nothing = "Matches show when a face is in clear view."
        instead = nothing if anyone_enrolled else "Enroll someone to see matches."
        self.whose.setText(caption(scene.focus) if scene and scene.focus and len(scene.faces) > 1 else "")
        if scene and scene.focus and scene.reasons:
            face, reasons = scene.focus, scene.reasons
            self._show_pictures(reasons.normals, reasons.relief, reasons.heat, reasons.solid)
            lacking = face.candidates and reasons.heat is None
            self._heat_kind.setText("not in this model" if lacking else reasons.heat_kind)
            self.matches.show_candidates(face.candidates, face.person_id, instead)
            self._show_evidence(reasons.trail, face.evidence, face.threshold, face.state)
        else:
            self._show_pictures(None, None, None, None)
            self.matches.show_candidates((), None, instead)
            self._show_evidence((), None, None, None)

    def _show_pictures(
        self, normals: QImage | None, relief: QImage | None, heat: QImage | None, solid: QImage | None
    ) -> None:
        self.normals.show_image(normals)
        self.heat_map.heat = heat
        self.heat_map.show_image(relief)
        self.solid.show_image(solid)

    def _show_evidence(
        self,
        trail: Sequence[tuple[float, float]],
        now: float | None,
        threshold: float | None,
        state: State | None,
    ) -> None:
        self.plot.show_trail(trail, threshold)
        if now is None or threshold is None:
            self.verdict.setText("A name shows once the evidence is enough.")
        elif now >= threshold and state is State.UNKNOWN:
            self.verdict.setText(f"Now {now:.2f}, but it could be someone else.")
        else:
            self.verdict.setText(f"Now {now:.2f}. A name needs {threshold:.2f}, the dashed line.")
