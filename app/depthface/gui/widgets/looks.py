"""How each state is told apart: by words, an icon and a line style, as well as by color."""

from dataclasses import dataclass

from PyQt6.QtCore import Qt

from depthface.recognition.results import Face, State


@dataclass(frozen=True)
class Look:
    icon: str
    color: str
    line: Qt.PenStyle


LOOKS = {
    State.KNOWN: Look("known", "good", Qt.PenStyle.SolidLine),
    State.CHECKING: Look("checking", "accent", Qt.PenStyle.DashDotLine),
    State.UNKNOWN: Look("unknown", "warning", Qt.PenStyle.DashLine),
    State.UNUSABLE: Look("unusable", "muted", Qt.PenStyle.DotLine),
}


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def caption(face: Face) -> str:
    """The few words that go with a face."""
    if face.name is not None:
        return face.name
    if face.state is State.UNUSABLE:
        return sentence(face.hint or "no clear view")
    return "Unknown" if face.state is State.UNKNOWN else "Checking…"
