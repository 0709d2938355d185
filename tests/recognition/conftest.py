import pytest

import demo_cast
from depthface.gallery import Gallery
from depthface.recognition import Engine, enroll_from


@pytest.fixture
def engine():
    with Gallery.temporary() as gallery:
        yield Engine(gallery)


@pytest.fixture
def clip(demo_frames):
    return lambda numbers: [demo_frames[number] for number in numbers]


@pytest.fixture
def enroll(engine, clip):
    def enroll(name, numbers, add=False):
        person = enroll_from(engine, clip(numbers[::6]), guided=False).save(name, add)
        engine.reset()
        return person

    return enroll


@pytest.fixture
def ada(enroll):
    """The demo's first person, enrolled."""
    return enroll("Ada", demo_cast.FIRST)
