"""The token that opens the pages on this computer. It lasts, so that a bookmark still works after a restart."""

import re
import secrets
from contextlib import suppress

from cocotaki.app.storage.stores import Store, changing
from cocotaki.common.files import read_bytes, write_atomically
from cocotaki.referee.errors import FileError


def new_token() -> str:
    return secrets.token_urlsafe(24)


def owners_token() -> str:
    """Where it cannot be stored, it lasts for this run only."""
    token = new_token()
    with suppress(FileError), changing():
        with suppress(FileError):
            if re.fullmatch(rb"[\w-]{32}", stored := read_bytes(Store.TOKEN.path, 1000).strip()):
                return stored.decode()
        write_atomically(Store.TOKEN.path, token.encode())
    return token
