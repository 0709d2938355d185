"""Reading, exporting and clearing the history. It is always the user's own, even during the demo."""

from datetime import date
from functools import partial
from pathlib import Path

from platformdirs import user_documents_path

from depthface.gallery import Visit, VisitFilter
from depthface.gui.flows.flow import Context, Flow
from depthface.gui.widgets.dialogs import Question, choose_new
from depthface.gui.widgets.history_page import PAGE_ROWS
from depthface.plurals import counted


class History(Flow):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.page = page = self.window.history
        self._history = self.library.own.history
        self._asked: dict[str, int] = {}
        page.filter_changed.connect(partial(self._load, keep_place=False))
        for signal in (self.window.page_changed, self.library.history_changed, self.library.changed):
            signal.connect(partial(self._load, keep_place=True))
        page.visits.page_wanted.connect(self._load_page)
        page.export.clicked.connect(self.lock.guarded("export the history", self._choose_file))
        page.clear.clicked.connect(self.lock.guarded("clear the history", self._clear))

    def _load(self, *, keep_place: bool) -> None:
        if self.window.page is not self.page:
            return
        filters = self.page.filter

        def show(found: tuple[int, list[Visit]]) -> None:
            while self._asked:
                self.library.disk.drop(self._asked.popitem()[0])
            self.page.show_visits(*found, keep_place=keep_place)

        self.library.disk.submit(
            lambda: (self._history.count(filters), self._read(filters, 0)), show, topic="visits"
        )

    def _load_page(self, number: int) -> None:
        # Two pages can be in view, an even one and an odd one. Those that were scrolled past are not read.
        topic = f"visits {number % 2}"
        if self._asked.get(topic) == number:
            return

        def show(visits: list[Visit]) -> None:
            del self._asked[topic]
            self.page.visits.add_page(number, visits)

        self._asked[topic] = number
        self.library.disk.submit(partial(self._read, self.page.filter, number), show, topic=topic)

    def _read(self, filters: VisitFilter, page: int) -> list[Visit]:
        return self._history.visits(filters, limit=PAGE_ROWS, offset=page * PAGE_ROWS)

    def _choose_file(self) -> None:
        choose_new(
            self.window,
            "Export the visits",
            user_documents_path() / f"visits {date.today()}.csv",
            self._export,
        )

    def _export(self, path: Path) -> None:
        filters = self.page.filter
        self.run_long(
            "Exporting…",
            partial(self._history.export_csv, path, filters),
            lambda count: self.window.notice.tell(
                f"Exported {counted(count, 'visit')} to {path}. It is not encrypted."
            ),
        )

    def _clear(self) -> None:
        question = Question(
            self.window,
            "Clear the history?",
            "Every visit is erased for good, also those that the filters hide. People stay enrolled.",
            verb="Clear",
            answered=lambda: self.carry_out(question, self._history.clear),
            danger=True,
        )
        question.accepted.connect(self.library.history_changed)
        question.open()
