import sys

from numba import njit

from depthface.cli import identify
from depthface.first_start import while_compiling


def test_it_tells_once_and_only_when_something_is_compiled():
    told, one, other = [], njit(lambda: 1), njit(lambda: 2)
    for _ in range(2):
        with while_compiling(told.append):
            assert one() + other() == 3
    assert len(told) == 1


def test_a_terminal_is_told_and_a_script_is_not(cli, monkeypatch):
    monkeypatch.setattr(identify, "run", lambda _args: njit(lambda: 0)())
    assert cli("identify", "demo").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "at the first start only" in cli("identify", "demo").err
