"""Where galleries' keys are kept: the system keyring, or else a file that only the user can read.

A key is filed under the id in its gallery's header, so the gallery can be moved, renamed or copied.
A service, which has no keyring at boot, is handed the key by systemd as a credential.
"""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs

from depthface.errors import DepthfaceError
from depthface.gallery import cipher
from depthface.private_file import create_private

CREDENTIAL = "depthface-key"
_SERVICE = "depthface"
_KEY_BYTES = 32


def id_in(header: bytes) -> str:
    return header[cipher.MARK_BYTES :].hex()


def key_file(key_id: str) -> Path:
    return platformdirs.user_config_path("depthface", appauthor=False) / "keys" / f"{key_id}.key"


def create_key(key_id: str) -> bytes:
    """A new key, which is safely stored by the time it is returned."""
    import keyring

    key = secrets.token_bytes(_KEY_BYTES)
    # Backends raise their platform's own errors, and the null one silently drops what it is given.
    with suppress(Exception):
        keyring.set_password(_SERVICE, key_id, key.hex())
        if keyring.get_password(_SERVICE, key_id) == key.hex():
            return key
    path = key_file(key_id)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with create_private(path) as file:
            file.write(key.hex().encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        discard_key(key_id)
        raise DepthfaceError(
            f"There is no system keyring, and the gallery's key cannot be saved in {path.parent}: "
            f"{error.strerror}. Check its permissions and the free space."
        ) from error
    return key


def find_key(key_id: str) -> bytes | None:
    """None if it is missing, locked away or garbled."""
    key = b""
    with suppress(Exception):
        if handed_over := _from_credential(key_id):
            key = handed_over
        elif (path := key_file(key_id)).exists():
            key = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
        else:
            import keyring

            key = bytes.fromhex(keyring.get_password(_SERVICE, key_id) or "")
    return key if len(key) == _KEY_BYTES else None


def as_credential(gallery: Path) -> str:
    """A gallery's key with its id, so that it is never tried on another gallery that takes that path."""
    key_id = id_in(cipher.read_header(gallery, cipher.GALLERY_MARK))
    if (key := find_key(key_id)) is None:
        raise DepthfaceError(f"The key to {gallery} is out of reach. Unlock the keyring.")
    return f"{key_id}:{key.hex()}"


def _from_credential(key_id: str) -> bytes | None:
    with suppress(KeyError, OSError, ValueError):
        its_id, key = Path(os.environ["CREDENTIALS_DIRECTORY"], CREDENTIAL).read_text("ascii").split(":")
        if its_id == key_id:
            return bytes.fromhex(key)
    return None


def discard_key(key_id: str) -> None:
    """For the key of a gallery that never came to be."""
    import keyring

    with suppress(Exception):
        key_file(key_id).unlink(missing_ok=True)
        keyring.delete_password(_SERVICE, key_id)
