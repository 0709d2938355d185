"""Finding, renaming, merging and deleting people."""

from collections.abc import Callable
from functools import partial

from depthface.gallery import Person
from depthface.gui.flows.flow import Context, Flow
from depthface.gui.widgets.dialogs import Question
from depthface.gui.widgets.parts import column, field, panel, search_field
from depthface.gui.widgets.people_list import PeopleList
from depthface.gui.widgets.words import mention
from depthface.plurals import counted


class People(Flow):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.page = page = self.window.people
        page.search.textChanged.connect(self._show)
        self.library.changed.connect(self._show)
        self.library.portrait_ready.connect(page.redraw_portraits)
        self.window.page_changed.connect(page.redraw_portraits)
        page.rename.clicked.connect(partial(self._for_chosen, "rename someone", self._rename))
        page.merge.clicked.connect(partial(self._for_chosen, "merge two entries", self._merge))
        page.delete.clicked.connect(partial(self._for_chosen, "delete someone", self._delete))
        self._show()

    def _show(self) -> None:
        contents = self.library.contents
        self.page.show_people(contents.search(self.page.search.text()), len(contents.people))

    def _for_chosen(self, purpose: str, act: Callable[[Person], None]) -> None:
        if person := self.page.list.chosen:
            self.lock.guard(purpose, partial(act, person))

    def _rename(self, person: Person) -> None:
        gallery, name = self.library.gallery, field("Name", person.name)

        def rename() -> None:
            self.carry_out(question, partial(gallery.rename, person.id, name.text()))

        question = Question(
            self.window,
            "Rename",
            f"A new name for {mention(person.name)}:",
            name,
            verb="Rename",
            answered=rename,
        )
        question.open()

    def _merge(self, person: Person) -> None:
        gallery, contents, name = self.library.gallery, self.library.contents, mention(person.name)
        search, others = search_field("Search by name"), PeopleList(self.library.portrait)
        others.setFixedHeight(210)

        def show_others() -> None:
            found = [other for other in contents.search(search.text()) if other.id != person.id]
            others.show_people(found, or_first=len(found) == 1)

        def describe() -> None:
            other = others.chosen
            question.confirm.setEnabled(other is not None)
            question.text.setText(
                f"{name} keeps the name, and takes over the views and visits of {mention(other.name)}. "
                "This cannot be undone."
                if other
                else f"Choose the other entry for {name}. Merge only entries that are one person."
            )

        def merge() -> None:
            if others.chosen:
                self.carry_out(question, partial(gallery.merge, person.id, others.chosen.id))

        choices = panel(column(others, margin=4), "card")
        question = Question(
            self.window,
            "Merge two entries",
            "",
            search,
            choices,
            verb="Merge",
            answered=merge,
            danger=True,
            width=450,
        )
        search.textChanged.connect(show_others)
        others.chosen_changed.connect(describe)
        self.library.portrait_ready.connect(others.redraw)
        show_others()
        question.open()

    def _delete(self, person: Person) -> None:
        gallery = self.library.gallery
        text = (
            f"{mention(person.name)} is erased for good, with {counted(person.view_count, 'view')} "
            "and every visit. Backups and recordings are not changed."
        )

        def delete() -> None:
            self.carry_out(question, partial(gallery.forget, person.id))

        question = Question(
            self.window, "Delete this person?", text, verb="Delete", answered=delete, danger=True
        )
        question.open()
