"""The order of numbered files."""

import re
from collections.abc import Collection
from pathlib import Path

_NUMBER = re.compile(r"(\d+)")


def split_name(path: Path) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The words and the numbers of a name. Files with the same words are one series."""
    parts = _NUMBER.split(path.name.lower())
    return tuple(parts[::2]), tuple(map(int, parts[1::2]))


def files_in_order(folder: Path, endings: Collection[str]) -> list[Path]:
    """The visible files with one of these lower-case endings, with 2 before 10."""
    files = (
        path
        for path in folder.iterdir()
        if path.name.lower().endswith(tuple(endings)) and not path.name.startswith(".") and not path.is_dir()
    )
    return sorted(files, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    parts = _NUMBER.split(path.stem.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name
