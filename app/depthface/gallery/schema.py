"""The tables of a gallery, which are also those of a backup. Times are seconds since 1970, in UTC."""

import apsw

VERSION = 1

# Crops stand apart from views so that listing views and loading embeddings reads none of their pages.
_TABLES = """
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid BLOB NOT NULL UNIQUE DEFAULT (randomblob(16)),
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    enrolled_at REAL NOT NULL,
    consented_at REAL NOT NULL
) STRICT;
CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid BLOB NOT NULL UNIQUE DEFAULT (randomblob(16)),
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE
) STRICT;
CREATE INDEX views_by_person ON views (person_id);
CREATE TABLE crops (
    view_id INTEGER PRIMARY KEY REFERENCES views ON DELETE CASCADE,
    geometry BLOB NOT NULL,
    depth_png BLOB NOT NULL
) STRICT;
CREATE TABLE embeddings (
    view_id INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (view_id, model)
) STRICT;
CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    arrived_at REAL NOT NULL,
    seen_at REAL NOT NULL,
    departed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX visits_by_time ON visits (arrived_at);
CREATE INDEX visits_by_person ON visits (person_id, arrived_at);
CREATE TABLE settings (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT;
"""


def lay_out(db: apsw.Connection) -> None:
    """Make the tables in an empty database."""
    db.pragma("page_size", 8192)
    db.pragma("auto_vacuum", "full")
    with db:
        db.execute(_TABLES)
        db.pragma("user_version", VERSION)
