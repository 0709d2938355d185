"""A new file that only its owner can read."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _kernel, _security = (ctypes.WinDLL(dll, use_last_error=True) for dll in ("kernel32", "advapi32"))
    _PROCESS_TOKEN, _TOKEN_USER = wintypes.HANDLE(-4), 1
    _GENERIC_WRITE, _SHARE_READ, _CREATE_NEW, _NORMAL = 0x40000000, 1, 1, 0x80

    class _SecurityAttributes(ctypes.Structure):
        _fields_ = (("length", wintypes.DWORD), ("descriptor", wintypes.LPVOID), ("inherit", wintypes.BOOL))

    def _check(succeeded: int) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())

    def _user_sid() -> str | None:
        user, size, text = (wintypes.LPVOID * 64)(), wintypes.DWORD(), wintypes.LPWSTR()
        _check(
            _security.GetTokenInformation(
                _PROCESS_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), ctypes.byref(size)
            )
        )
        _check(_security.ConvertSidToStringSidW(wintypes.LPVOID(user[0]), ctypes.byref(text)))
        sid = text.value
        _kernel.LocalFree(text)
        return sid

    def _create(name: str, _flags: int) -> int:
        """Windows ignores a mode, and takes an access list only as the file is made."""
        descriptor = wintypes.LPVOID()
        convert = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        # Full access for this user, and nothing inherited from the folder.
        _check(convert(f"D:P(A;;FA;;;{_user_sid()})", 1, ctypes.byref(descriptor), None))
        attributes = _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor, False)
        _kernel.CreateFileW.restype = ctypes.c_ssize_t
        handle = _kernel.CreateFileW(
            name, _GENERIC_WRITE, _SHARE_READ, ctypes.byref(attributes), _CREATE_NEW, _NORMAL, None
        )
        failure = ctypes.get_last_error()
        _kernel.LocalFree(descriptor)
        if handle == -1:
            raise ctypes.WinError(failure)
        return msvcrt.open_osfhandle(handle, os.O_WRONLY)

else:

    def _create(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)


def create_private(path: Path) -> BinaryIO:
    """Raises `FileExistsError` rather than touch a file that is there."""
    return open(os.fspath(path), "xb", opener=_create)
