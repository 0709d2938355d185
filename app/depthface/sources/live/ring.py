"""Shared memory that the system frees with its last user, however that one ends."""

import mmap
import os
import sys
import tempfile

from depthface.sources.live.protocol import RING_BYTES


class Ring:
    """With no `address` it makes new memory. A child that inherits `descriptors` opens it by its address."""

    def __init__(self, address: str | None = None) -> None:
        self.descriptors: tuple[int, ...] = ()
        if sys.platform == "win32":
            self.address = address or f"depthface-{os.urandom(16).hex()}"
            self._memory = mmap.mmap(-1, RING_BYTES, self.address)
        else:
            descriptor = int(address) if address else _nameless_file()
            self.address = str(descriptor)
            self.descriptors = (descriptor,)
            self._memory = mmap.mmap(descriptor, RING_BYTES)
        self.bytes = memoryview(self._memory)

    def close(self) -> None:
        self.bytes.release()
        self._memory.close()
        for descriptor in self.descriptors:
            os.close(descriptor)


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):
        descriptor: int = os.memfd_create("depthface-frames")
    else:
        with tempfile.TemporaryFile() as file:
            descriptor = os.dup(file.fileno())
    os.ftruncate(descriptor, RING_BYTES)
    return descriptor
