"""Arrivals and departures."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QDateTime, QLocale, QModelIndex, QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QFrame, QHeaderView, QTableView

from depthface.gallery import Visit, VisitFilter
from depthface.gui import theme
from depthface.gui.widgets.looks import LOOKS
from depthface.gui.widgets.parts import (
    SPRING,
    EmptyState,
    button,
    choice,
    column,
    label,
    row,
    search_field,
    stack,
    sure,
)
from depthface.plurals import counted
from depthface.recognition.results import State

PAGE_ROWS = 200
_PAGES_KEPT = 8
_COLUMNS = ("Who", "Day", "Arrived", "Left", "Stayed")
# How many midnights ago each period starts and ends.
_PERIODS = {
    "Any time": (None, None),
    "Today": (0, None),
    "Yesterday": (1, 0),
    "Last 7 days": (6, None),
    "Last 30 days": (29, None),
}
_KINDS = {"Everyone": None, "Enrolled people": True, "Unknown people": False}


def _midnight(days_ago: int | None) -> datetime | None:
    return None if days_ago is None else datetime.combine(datetime.now() - timedelta(days_ago), time())


def _written(when: datetime, form: str) -> str:
    return QLocale().toString(QDateTime(when.replace(tzinfo=None)), form)


def _length(stay: timedelta) -> str:
    minutes, seconds = divmod(round(stay.total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    return (
        f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    )


def _cells(visit: Visit) -> tuple[str, ...]:
    left, stayed = "Still here", ""
    if visit.left_at:
        left = ("Last seen " if visit.interrupted else "") + _written(visit.left_at, "HH:mm:ss")
        stayed = _length(visit.left_at - visit.arrived_at)
    day, arrived = (_written(visit.arrived_at, form) for form in ("ddd d MMM yyyy", "HH:mm:ss"))
    return visit.name or "Unknown", day, arrived, left, stayed


class Visits(QAbstractTableModel):
    """Has a row for every visit, but holds only a few pages, and asks for one when it comes into view."""

    page_wanted = pyqtSignal(int)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._count = 0
        self._pages: dict[int, Sequence[Visit]] = {}

    def start_over(self, count: int, first_page: Sequence[Visit]) -> None:
        self.beginResetModel()
        self._count, self._pages = count, {0: first_page}
        self.endResetModel()

    def add_page(self, number: int, visits: Sequence[Visit]) -> None:
        self._pages[number] = visits
        if len(self._pages) > _PAGES_KEPT:
            del self._pages[next(iter(self._pages))]
        self.dataChanged.emit(self.index(0, 0), self.index(self._count - 1, len(_COLUMNS) - 1))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return self._count

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation is Qt.Orientation.Horizontal
        return _COLUMNS[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.DecorationRole):
            return None
        number, place = divmod(index.row(), PAGE_ROWS)
        if number not in self._pages:
            self.page_wanted.emit(number)
        if place >= len(self._pages.get(number, ())):
            return None
        visit = self._pages[number][place]
        if role == Qt.ItemDataRole.DisplayRole:
            return _cells(visit)[index.column()]
        look = LOOKS[State.UNKNOWN if visit.name is None else State.KNOWN]
        return theme.icon(look.icon, look.color) if index.column() == 0 else None


class HistoryPage(QFrame):
    filter_changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.search = search_field("Search by name")
        self.search.setFixedWidth(240)
        self.period = choice("Period", _PERIODS)
        self.kind = choice("Whose visits", _KINDS)
        for changed in (
            self.search.textChanged,
            self.period.currentIndexChanged,
            self.kind.currentIndexChanged,
        ):
            changed.connect(self.filter_changed)
        self.count = label(role="muted")
        self.export = button("Export CSV…", icon="export")
        self.clear = button("Clear…", icon="delete")
        self.visits = Visits(self)
        self.table = self._table()
        self.empty = EmptyState()
        self._body = stack(self.table, self.empty)
        self.setFocusProxy(self.search)
        tools = row(self.search, self.period, self.kind, SPRING, self.count, self.export, self.clear)
        self.setLayout(column(tools, self._body, spacing=10, margin=14))

    @property
    def filter(self) -> VisitFilter:
        since, until = map(_midnight, _PERIODS[self.period.currentText()])
        return VisitFilter(
            since, until, text=self.search.text().strip(), known=_KINDS[self.kind.currentText()]
        )

    def show_visits(self, count: int, first_page: Sequence[Visit], *, keep_place: bool) -> None:
        bar = sure(self.table.verticalScrollBar())
        place = bar.value() if keep_place else 0
        self.visits.start_over(count, first_page)
        bar.setValue(place)
        self.count.setText(counted(count, "visit") + " ")
        unfiltered = self.filter == VisitFilter()
        self.export.setEnabled(count > 0)
        self.clear.setEnabled(count > 0 or not unfiltered)
        if unfiltered:
            self.empty.explain(
                "history",
                "No visits yet",
                "Choose a sensor as the source, and arrivals and departures are listed here. "
                "Recordings and the demo never are.",
            )
        else:
            self.empty.explain("search", "No visits match", "Try a longer period, or clear the search.")
        self._body.setCurrentWidget(self.table if count else self.empty)

    def _table(self) -> QTableView:
        table = QTableView()
        table.setAccessibleName("Visits")
        table.setProperty("role", "list")
        table.setModel(self.visits)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        rows, columns = sure(table.verticalHeader()), sure(table.horizontalHeader())
        rows.hide()
        rows.setDefaultSectionSize(36)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        columns.setDefaultSectionSize(170)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        columns.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        columns.setHighlightSections(False)
        return table
