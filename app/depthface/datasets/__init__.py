"""The papers' data sets, which users bring, and their protocols. Nothing is read until it is asked for."""

from collections.abc import Callable
from pathlib import Path

from depthface.datasets.bosphorus import open_bosphorus
from depthface.datasets.capture import Capture, Dataset, Protocol, view_of
from depthface.datasets.frgc import open_frgc
from depthface.datasets.iiitd import open_iiitd
from depthface.datasets.kinectfacedb import open_kinectfacedb
from depthface.datasets.lock3dface import open_lock3dface
from depthface.datasets.people import open_people
from depthface.datasets.umbdb import open_umbdb
from depthface.errors import DepthfaceError

__all__ = ["DATASETS", "Capture", "Dataset", "Protocol", "open_dataset", "open_people", "view_of"]

DATASETS: dict[str, Callable[[Path], Dataset]] = {
    "lock3dface": open_lock3dface,
    "kinectfacedb": open_kinectfacedb,
    "iiitd": open_iiitd,
    "umbdb": open_umbdb,
    "bosphorus": open_bosphorus,
    "frgc": open_frgc,
    "people": open_people,
}


def open_dataset(name: str, folder: str | Path) -> Dataset:
    if name.lower() not in DATASETS:
        raise DepthfaceError(f"There is no data set {name!r}. Use one of {', '.join(DATASETS)}.")
    return DATASETS[name.lower()](Path(folder))
