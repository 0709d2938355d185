"""A new file that only its owner can read."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    # Full access for the owner, and nothing inherited from the folder.
    _OWNER_ONLY = "D:P(A;;FA;;;OW)"
    _GENERIC_WRITE, _SHARE_READ, _CREATE_NEW, _NORMAL = 0x40000000, 1, 1, 0x80

    class _SecurityAttributes(ctypes.Structure):
        _fields_ = (("length", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inherit", wintypes.BOOL))

    def _create(name: str, _flags: int) -> int:
        """Windows ignores a mode, and takes an access list only as the file is made."""
        kernel, security = (ctypes.WinDLL(dll, use_last_error=True) for dll in ("kernel32", "advapi32"))
        descriptor = wintypes.LPVOID()
        convert = security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        if not convert(_OWNER_ONLY, 1, ctypes.byref(descriptor), None):
            raise ctypes.WinError(ctypes.get_last_error())
        attributes = _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)
        kernel.CreateFileW.restype = ctypes.c_ssize_t
        handle = kernel.CreateFileW(
            name, _GENERIC_WRITE, _SHARE_READ, ctypes.byref(attributes), _CREATE_NEW, _NORMAL, None
        )
        failure = ctypes.get_last_error()
        kernel.LocalFree(descriptor)
        if handle == -1:
            raise ctypes.WinError(failure)
        return msvcrt.open_osfhandle(handle, os.O_WRONLY)

else:

    def _create(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)


def create_private(path: Path) -> BinaryIO:
    """Raises `FileExistsError` rather than touch a file that is there."""
    return open(os.fspath(path), "xb", opener=_create)
