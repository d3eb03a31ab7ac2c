"""What the set-up needs of any lesson."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cocotaki.app.storage.settings import Settings
from cocotaki.referee.wording.messages import Messages, Refusal


@dataclass
class Classroom:
    """What a lesson may use. `settings` and `messages` are kept up to date."""

    settings: Settings
    messages: Messages
    change: Callable[[Mapping[str, Any]], object]  # stores choices, and lets the pages see what has been saved
    picture: Callable[[], np.ndarray]


class Lesson:
    @property
    def over(self) -> bool:
        raise NotImplementedError

    def see(self, at: float, picture: np.ndarray) -> None:
        """Take a frame of the camera."""

    def sentence(self) -> str | None:
        """What to say aloud. It is said when it changes; once the lesson is over, it is the last word."""
        raise NotImplementedError

    def view(self) -> dict[str, Any]:
        raise NotImplementedError

    def steer(self, move: str, face: str | None) -> None:
        raise Refusal("error.no-lesson")

    def keep(self) -> None:
        """Store whatever has been learned since the last call."""
