"""How simulated children read the referee's sentences, and what they truthfully answer."""

import re
from collections.abc import Iterable, Iterator
from string import Formatter

from cocotaki.referee.state import State
from cocotaki.referee.wording.messages import COUNTED, Messages, forms

MOST_CARDS = 40
# A plural form may leave its number out.
IMPLIED = {"zero": 0, "one": 1, "two": 2}
QUESTIONS = (
    "question.win",
    "question.win-card",
    "evening.new-game",
    "evening.one-more",
    "evening.did-you-win",
    "evening.playing",
)
Blanks = dict[str, str]


class Understanding:
    def __init__(self, messages: Messages, players: Iterable[str]) -> None:
        self._messages, self._sentences = messages, messages.catalogue()
        self._numbers = {messages.number(cards): cards for cards in range(MOST_CARDS)}
        self._blanks = {"player": _one_of(players), "cards": rf"\b(?i:{_one_of(self._numbers)})"}
        self._patterns: dict[str, list[tuple[re.Pattern[str], Blanks]]] = {}

    def find(self, text: str, *keys: str) -> Blanks | None:
        """The blanks of the first of these sentences that the text holds, in any of its wordings and plural forms."""
        for key in keys:
            for pattern, implied in self._patterns_of(key):
                if found := pattern.search(text):
                    return {"key": key, **implied, **found.groupdict()}
        return None

    def cards(self, found: Blanks | None) -> int:
        return self._numbers[found["cards"].lower()] if found else 0

    def _patterns_of(self, key: str) -> list[tuple[re.Pattern[str], Blanks]]:
        if key not in self._patterns:
            wordings = (key, *(f"{key}-{number}" for number in range(2, self._messages.variants(key) + 1)))
            plain = (each for wording in wordings for each in self._plain(self._sentences[wording], {}))
            self._patterns[key] = [(self._pattern(sentence), implied) for sentence, implied in plain]
        return self._patterns[key]

    def _plain(self, sentence: str, implied: Blanks) -> Iterator[tuple[str, Blanks]]:
        """The sentence in each of its plural forms, with the numbers that the form implies."""
        if (counted := COUNTED.search(sentence)) is None:
            yield sentence, implied
            return
        for category, form in forms(counted[2]).items():
            number = {counted[1]: self._messages.number(IMPLIED[category])} if category in IMPLIED else {}
            yield from self._plain(
                sentence.replace(counted[0], form.replace("#", f"{{{counted[1]}}}")), implied | number
            )

    def _pattern(self, sentence: str) -> re.Pattern[str]:
        pattern = ""
        for words, blank, _, _ in Formatter().parse(sentence):
            pattern += re.escape(words)
            if blank:
                group = f"(?P<{blank}>"
                pattern += f"(?P={blank})" if group in pattern else f"{group}{self._blanks.get(blank, '[^.?!]+')})"
        return re.compile(pattern)


def _one_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words))


class Memory:
    """What they remember of the game, for the referee's questions."""

    def __init__(self) -> None:
        self.stack = 1  # how many cards landed last
        self.last_winner: str | None = None

    def is_so(self, question: Blanks, state: State, playing: bool) -> bool:
        match question["key"]:
            case "question.win" | "question.win-card":
                return not state.hand(question["player"])
            case "evening.did-you-win":
                return question["player"] == (state.winner if playing else self.last_winner)
            case "evening.playing":
                return playing
        return question["key"] == "evening.new-game" and not playing
