import io
import json
from dataclasses import dataclass

import pytest

import demo_cast
from depthface.cli import main
from depthface.sources import write_folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.status == 0, self.err
        return self.out.splitlines()

    @property
    def json(self):
        return [json.loads(line) for line in self.lines]

    @property
    def failure(self):
        """The one line that a failure prints."""
        assert (self.status, self.out) == (1, "")
        (line,) = self.err.splitlines()
        return line


class Keyboard(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def depthface(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, with text `typed` at a terminal or bytes `piped` by a script."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=None, piped=b""):
        stdin = io.TextIOWrapper(io.BytesIO(piped)) if typed is None else Keyboard(io.BytesIO(typed.encode()))
        monkeypatch.setattr("sys.stdin", stdin)
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def clips(tmp_path_factory, demo_frames):
    """Parts of the demo, each as a folder of PNGs."""
    folder = tmp_path_factory.mktemp("clips")
    parts = {
        "first": demo_cast.FIRST[10::5],
        "first-again": demo_cast.FIRST_AGAIN[:8],
        "second": demo_cast.SECOND[10::5],
        "third": demo_cast.THIRD[:8],
        "two": demo_cast.FIRST_AND_THIRD[:6],
        "nobody": demo_cast.NOBODY[:2],
    }
    for name, frames in parts.items():
        write_folder(folder / name, (demo_frames[index] for index in frames), simulated=True)
    return folder
