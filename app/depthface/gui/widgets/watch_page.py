"""The main view: who is here, the depth picture, and the explanation beside them."""

from collections.abc import Callable

from PyQt6.QtGui import QImage, QResizeEvent
from PyQt6.QtWidgets import QWidget

from depthface.gui.commands import Commands
from depthface.gui.widgets.depth_view import DepthView
from depthface.gui.widgets.explanation import Explanation
from depthface.gui.widgets.headline import Headline
from depthface.gui.widgets.parts import (
    EmptyState,
    action_button,
    button,
    column,
    panel,
    progress_bar,
    row,
    stack,
)
from depthface.gui.widgets.transport import Transport
from depthface.recognition.model import DEFAULT_MODEL, SHIPPED


class WatchPage(QWidget):
    def __init__(self, commands: Commands, portrait_of: Callable[[int], QImage | None]) -> None:
        super().__init__()
        self.headline = Headline()
        self.view = DepthView()
        self.transport = Transport(commands)
        self.explanation = Explanation(portrait_of)

        self.bar = progress_bar()
        self.bar.setFixedWidth(240)
        self.cancel = button("Cancel")
        self.retry = button("Try again", role="primary")
        self.usual_model = button(f"Use {SHIPPED[DEFAULT_MODEL]}")
        self.ways_out = (
            action_button(commands.doctor, "primary"),
            action_button(commands.open_file),
            action_button(commands.demo),
        )
        self._offers = (self.bar, self.cancel, self.retry, self.usual_model, *self.ways_out)
        self.obstacle = EmptyState(*self._offers)
        self.obstacle.setProperty("role", "card")

        self._picture = panel(column(self.view, margin=4), "stage")
        self._stage = stack(self.obstacle, self._picture)
        main = column(self.headline, self._stage, self.transport, grow=self._stage)
        self.setLayout(row(main, self.explanation, spacing=14, grow=main))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.explanation.set_tile_size(min(self.width() // 12, self.height() // 6))

    def show_picture(self) -> None:
        self._stage.setCurrentWidget(self._picture)
        self.headline.show()

    def show_obstacle(
        self, icon: str, title: str, detail: str, *offers: QWidget, color: str = "muted"
    ) -> None:
        """Why there is no picture, in its place."""
        self.obstacle.explain(icon, title, detail, color)
        for offer in self._offers:
            offer.setVisible(offer in offers)
        self._stage.setCurrentWidget(self.obstacle)
        self.headline.hide()
