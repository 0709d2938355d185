"""Writing a gallery's file afresh, so that nothing is left of what was deleted from it.

SQLite's VACUUM builds the new file in memory, or else in a temporary file that is not encrypted. This takes
the same two steps through an encrypted draft, in a few megabytes of memory whatever the size.
"""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import apsw

from depthface.private_file import create_private


def hold_for_rewriting(db: apsw.Connection) -> None:
    """Until `db` is closed, nobody else writes. Others can read until the draft is copied back."""
    db.execute("BEGIN IMMEDIATE")
    db.pragma("locking_mode", "exclusive")
    # A commit would take the lock that shuts readers out.
    db.execute("ROLLBACK")


def rewrite(db: apsw.Connection, path: Path, connect: Callable[[Path], apsw.Connection]) -> None:
    """`db` holds the file at `path`, and `connect` opens a file under the same key."""
    # Always the same name, so that a draft that a kill left behind goes at the next try.
    draft = path.with_name(f"{path.name}-rewrite")
    draft.unlink(missing_ok=True)
    create_private(draft).close()
    try:
        db.execute("VACUUM INTO ?", (str(draft),))
        with closing(connect(draft)) as fresh, db.backup("main", fresh, "main") as copying:
            copying.step()
    finally:
        draft.unlink()
