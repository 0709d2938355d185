"""One passphrase-protected file, to keep people safe or to take them to another machine."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import apsw

from depthface.errors import DepthfaceError
from depthface.gallery import cipher, schema
from depthface.gallery.gallery import Gallery
from depthface.gallery.history import expiry
from depthface.gallery.names import MAX_NAME_LENGTH, name_key

MIN_PASSPHRASE_LENGTH = 8

# Called with (people done, people in all). Raising from it cancels, and leaves everything as it was.
Progress = Callable[[int, int], None]


@dataclass
class Restored:
    added: list[str] = field(default_factory=list)
    # They get back any views and visits that the gallery lacks.
    already_here: list[str] = field(default_factory=list)
    # Those of `added` whose name belongs to someone else here: the name in the backup, and the new one.
    renamed: dict[str, str] = field(default_factory=dict)


def backup(
    gallery: Gallery,
    path: Path,
    passphrase: str,
    *,
    person_ids: Collection[int] | None = None,
    progress: Progress | None = None,
) -> int:
    """Save everyone, or only `person_ids`, and return how many. `path` is replaced once the file is whole."""
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise DepthfaceError(f"The passphrase is too short. Use at least {MIN_PASSPHRASE_LENGTH} characters.")
    header = cipher.new_header(cipher.BACKUP_MARK)
    with (
        cipher.explained(path),
        cipher.replacing(path) as draft,
        closing(cipher.connect(draft, header, cipher.stretch(passphrase, header))) as target,
    ):
        schema.lay_out(target)
        with target, gallery.store.reading() as source, cipher.explained(path, damaged=gallery.path):
            outcome = _copy(source, target, person_ids, progress)
    return len(outcome.added)


def restore(gallery: Gallery, path: Path, passphrase: str, *, progress: Progress | None = None) -> Restored:
    """Add what the backup has and the gallery lacks, all or nothing. Nobody is removed or merged."""
    with cipher.explained(path):
        header = cipher.read_header(path, cipher.BACKUP_MARK)
        with closing(cipher.connect(path, header, cipher.stretch(passphrase, header))) as source:
            try:
                cipher.check_version(source, path)
            except apsw.NotADBError:
                raise DepthfaceError(
                    f"The passphrase does not open {path}. Type it again. If it is right, the file is bad."
                ) from None
            cipher.check_pages(source)
            with gallery.store.writing(create=True) as target:
                return _copy(source, target, None, progress)


def _copy(
    source: apsw.Connection,
    target: apsw.Connection,
    person_ids: Collection[int] | None,
    progress: Progress | None,
) -> Restored:
    if not target.execute("SELECT count(*) FROM people").get:
        target.executemany(
            "INSERT OR IGNORE INTO settings VALUES (?, ?)",
            source.execute(
                "SELECT * FROM settings WHERE name IN ('strictness', 'retention_days')"
            ).fetchall(),
        )
    chosen = None if person_ids is None else set(person_ids)
    everyone = source.execute("SELECT id FROM people ORDER BY id")
    ids = [each for (each,) in everyone if chosen is None or each in chosen]
    outcome = Restored()
    for done, source_id in enumerate(ids, 1):
        target_id = _copy_person(source, source_id, target, outcome)
        _copy_views(source, source_id, target, target_id)
        _copy_visits(source, source_id, target, target_id)
        if progress:
            progress(done, len(ids))
    if chosen is None:
        _copy_visits(source, None, target, None)
    return outcome


def _copy_person(source: apsw.Connection, source_id: int, target: apsw.Connection, outcome: Restored) -> int:
    """Their id in the target. A person is known by their uid or, after a merge, by one of their views'."""
    uid, name, *times = source.execute(
        "SELECT uid, name, enrolled_at, consented_at FROM people WHERE id = ?", (source_id,)
    ).get
    here = target.execute("SELECT id FROM people WHERE uid = ?", (uid,)).get
    for view_uid in source.execute("SELECT uid FROM views WHERE person_id = ?", (source_id,)):
        here = here or target.execute("SELECT person_id FROM views WHERE uid = ?", view_uid).get
    if here:
        outcome.already_here.append(name)
        return int(here)
    free_name = _free_name(target, name)
    outcome.added.append(free_name)
    if free_name != name:
        outcome.renamed[name] = free_name
    target.execute(
        "INSERT INTO people (uid, name, name_key, enrolled_at, consented_at) VALUES (?, ?, ?, ?, ?)",
        (uid, free_name, name_key(free_name), *times),
    )
    return target.last_insert_rowid()


def _free_name(db: apsw.Connection, name: str) -> str:
    free_name, suffixes = name, (f" ({number})" for number in count(2))
    while db.execute("SELECT 1 FROM people WHERE name_key = ?", (name_key(free_name),)).get:
        suffix = next(suffixes)
        free_name = name[: MAX_NAME_LENGTH - len(suffix)].rstrip() + suffix
    return free_name


def _copy_views(source: apsw.Connection, source_id: int, target: apsw.Connection, target_id: int) -> None:
    for view_id, uid, *crop in source.execute(
        "SELECT id, uid, geometry, depth_png FROM views JOIN crops ON view_id = id "
        "WHERE person_id = ? ORDER BY id",
        (source_id,),
    ):
        new_id = target.execute(
            "INSERT OR IGNORE INTO views (uid, person_id) VALUES (?, ?) RETURNING id", (uid, target_id)
        ).get
        if new_id is not None:
            target.execute("INSERT INTO crops VALUES (?, ?, ?)", (new_id, *crop))
            for embedding in source.execute(
                "SELECT model, vector FROM embeddings WHERE view_id = ? ORDER BY rowid", (view_id,)
            ):
                target.execute("INSERT INTO embeddings VALUES (?, ?, ?)", (new_id, *embedding))


def _copy_visits(
    source: apsw.Connection, source_id: int | None, target: apsw.Connection, target_id: int | None
) -> None:
    had = set(target.execute("SELECT arrived_at FROM visits WHERE person_id IS ?", (target_id,)))
    for visit in source.execute(
        "SELECT arrived_at, seen_at, departed FROM visits WHERE person_id IS ? AND arrived_at >= ?",
        (source_id, expiry(target)),
    ):
        if visit[:1] not in had:
            target.execute(
                "INSERT INTO visits (person_id, arrived_at, seen_at, departed) VALUES (?, ?, ?, ?)",
                (target_id, *visit),
            )
