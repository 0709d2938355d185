"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Self

from depthface.frame import Frame


class Source(ABC):
    """Frames in order of time. Whatever goes wrong in reading one is a `DepthfaceError`."""

    name: str
    simulated: bool = False
    # What was assumed in opening it, for the user to read.
    notes: tuple[str, ...] = ()

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Recording(Source):
    """Stored frames, at least one, read on demand in any order. The first is at time 0."""

    # The stem of each frame's file, where frames are files.
    labels: Sequence[str] | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: int) -> Frame: ...

    @property
    @abstractmethod
    def duration_s(self) -> float:
        """The time of the last frame."""

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))
