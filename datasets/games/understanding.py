"""What simulated children make of the referee's sentences. They get its words, and nothing of its records."""

import re
from collections.abc import Iterable
from string import Formatter

from cocotaki.referee.edition import Mistake
from cocotaki.referee.wording.messages import Messages

MOST_CARDS = 40


class Understanding:
    def __init__(self, messages: Messages, players: Iterable[str]) -> None:
        self._messages, self._sentences = messages, messages.catalogue()
        self._numbers = {messages.number(cards): cards for cards in range(MOST_CARDS)}
        reasons = (messages.text(f"reason.{mistake}") for mistake in Mistake)
        self._blanks = {"player": _one_of(players), "cards": _one_of(self._numbers), "reason": _one_of(reasons)}

    def find(self, text: str, *keys: str) -> dict[str, str] | None:
        """The blanks of the first of these sentences that the text holds, in any of its wordings."""
        for key in keys:
            for wording in (key, *(f"{key}-{number}" for number in range(2, self._messages.variants(key) + 1))):
                if found := re.search(self._pattern(self._sentences[wording]), text):
                    return {"key": key, **found.groupdict()}
        return None

    def cards(self, found: dict[str, str] | None) -> int:
        return self._numbers[found["cards"]] if found else 0

    def _pattern(self, sentence: str) -> str:
        return "".join(
            re.escape(words) + (f"(?P<{blank}>{self._blanks.get(blank, '[^.?!]+')})" if blank else "")
            for words, blank, _, _ in Formatter().parse(sentence)
        )


def _one_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words))
