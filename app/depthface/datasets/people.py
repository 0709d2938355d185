"""A user's own recordings, in the folder that `evaluate` reads."""

from dataclasses import dataclass, replace
from pathlib import Path

from depthface.datasets.capture import Capture, Dataset
from depthface.datasets.protocols import by_name, divide_people, protocol
from depthface.evaluation.folders import PeopleFolder
from depthface.frame import Frame
from depthface.sources import ReadOptions, Recording, open_recording
from depthface.sources.options import NO_OPTIONS

# Neighboring frames are much alike, and one long recording should not outweigh the other people.
_MOST_FRAMES = 150
_TRAINING_SHARE = 2 / 3
# In the grid of views and expressions, the frame that faces the sensor at rest.
_GRID_PORTRAIT = "4-2"


@dataclass(frozen=True)
class RecordedFrame(Capture):
    index: int
    options: ReadOptions

    def frame(self) -> Frame:
        with open_recording(self.path, self.options) as recording:
            return recording[self.index]


def open_people(folder: Path, options: ReadOptions = NO_OPTIONS) -> Dataset:
    people = PeopleFolder(folder, options)
    earlier: list[Capture] = []
    later: list[Capture] = []
    gallery: list[Capture] = []
    for subject in people:
        recordings = [each for each in subject.long_clips if isinstance(each, Recording)]
        first, *others = (_frames(subject.name, recording, options) for recording in recordings)
        count = len(first) if others else max(len(first) // 3, 1)
        portrait = next((c for c in first if c.label.endswith(f"/{_GRID_PORTRAIT}")), first[count // 2])
        gallery.append(replace(portrait, neutral=True))
        earlier += [gallery[-1], *(each for each in first[:count] if each != portrait)]
        later += [each for frames in (first[count:], *others) for each in frames if each != portrait]
    captures = earlier + later
    known, unseen = divide_people(captures, _TRAINING_SHARE)
    return Dataset(
        "people",
        captures,
        by_name(
            protocol("enrolled", gallery, {"all": later}, earlier),
            protocol("unseen", (each for each in unseen if each.neutral), {"all": unseen}, known),
        ),
        tuple(people.notes),
    )


def _frames(person: str, recording: Recording, options: ReadOptions) -> list[RecordedFrame]:
    count = min(len(recording), _MOST_FRAMES)
    indexes = (place * len(recording) // count for place in range(count))
    labels = recording.labels or range(len(recording))
    return [
        RecordedFrame(person, f"{recording.name}/{labels[index]}", False, *recording.place_of(index), options)
        for index in indexes
    ]
