"""The one settings file that several copies of the program share. Each stores only what it has changed itself."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from cocotaki.app.storage import home
from cocotaki.app.storage.settings import Settings
from cocotaki.referee.errors import FileError, NewerFormatError


class SettingsFile:
    """Call `store` under `stores.changing()`, together with the `followed` that comes before it."""

    def __init__(self) -> None:
        self.path = home.settings_path()
        self.is_behind = False  # a change could not be stored
        self._known = Settings()  # this copy's settings, without any such change

    def load(self) -> Settings:
        self._known = Settings.load(self.path)
        return self._known

    def followed(self, ours: Settings, keys: Collection[str]) -> Settings:
        """With what others have stored under these keys since."""
        with suppress(FileError):
            news = {key: value for key, value in _changes(self._known, self._stored()).items() if key in keys}
            if news:
                self._known, ours = self._known.merged(news), ours.merged(news)
        return ours

    def store(self, ours: Settings) -> None:
        self.is_behind = True
        try:
            stored = self._stored()
        except NewerFormatError:
            raise
        except FileError:
            if self.set_aside() is None:
                raise
            stored = self._known
        stored.merged(_changes(self._known, ours)).save(self.path)
        self._known, self.is_behind = ours, False

    def set_aside(self) -> Path | None:
        """Keep a file that cannot be read under another name. None if it is no file, or cannot be moved."""
        with suppress(OSError):
            if self.path.is_file():
                return self.path.rename(self.path.with_stem(f"settings-unreadable-{time.strftime('%Y-%m-%d-%H%M%S')}"))
        return None

    def _stored(self) -> Settings:
        return Settings.load(self.path) if self.path.exists() else self._known


def _changes(before: Settings, after: Settings) -> dict[str, Any]:
    return {key: value for key, value in after if value != getattr(before, key)}
