"""What a person should do so that their face can be used."""

from enum import StrEnum


class Hint(StrEnum):
    TOO_FAR = "come closer"
    TOO_NEAR = "move back"
    TURNED_AWAY = "face the sensor"
    COVERED = "uncover your face"
    CUT_OFF = "move to the middle"
    FLAT = "show your own face, not a picture"
