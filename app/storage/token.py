"""The tokens that let this computer's browser and the phone over the table in. They outlast a restart."""

import json
import re
import secrets
from contextlib import suppress

from cocotaki.app.storage import home
from cocotaki.app.storage.stores import Store, changing
from cocotaki.common.files import read_bytes, read_json, write_atomically
from cocotaki.referee.errors import FileError, NewerFormatError

PHONE_FORMAT = 1
TOKEN = r"[\w-]{32}"


def new_token() -> str:
    return secrets.token_urlsafe(24)


def owners_token() -> str:
    """Where it cannot be stored, it lasts for this run only."""
    token = new_token()
    with suppress(FileError), changing():
        with suppress(FileError):
            if re.fullmatch(TOKEN.encode(), stored := read_bytes(Store.TOKEN.path, 1000).strip()):
                return stored.decode()
        write_atomically(Store.TOKEN.path, token.encode())
    return token


def remembered_phone() -> str | None:
    """Its token. A file that cannot be read remembers no phone."""
    with suppress(FileError):
        return _stored_phone()
    return None


def phones_token() -> str:
    """That of the remembered phone, or a new one that is remembered from now on, if it can be stored."""
    token = new_token()
    with suppress(FileError), changing():
        if stored := _stored_phone():
            return stored
        write_atomically(Store.PHONE.path, json.dumps({"format": PHONE_FORMAT, "token": token}).encode())
    return token


def forget_phone() -> None:
    home.erase([Store.PHONE.path])


def _stored_phone() -> str | None:
    """What a later release has stored is not written over, but a damaged file is."""
    try:
        stored = read_json(Store.PHONE.path)
    except FileError:
        return None
    match stored:
        case {"format": int(version)} if version > PHONE_FORMAT:
            raise NewerFormatError(Store.PHONE.path, version, PHONE_FORMAT)
        case {"token": str(token)} if re.fullmatch(TOKEN, token, re.ASCII):
            return token
    return None
