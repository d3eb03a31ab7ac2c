"""How simulated children read the referee's sentences, and what they truthfully answer."""

import re
from collections.abc import Iterable, Iterator
from string import Formatter

from cocotaki.referee.edition import Mistake
from cocotaki.referee.state import State
from cocotaki.referee.wording.messages import COUNTED, Messages, forms

MOST_CARDS = 40
# A plural form may leave its number out.
IMPLIED = {"zero": 0, "one": 1, "two": 2}
QUESTIONS = (
    *(f"question.{about}{named}" for about in ("win", "hand", "stack") for named in ("", "-card")),
    *(f"evening.{name}" for name in ("new-game", "one-more", "did-you-win")),
    *(f"guess.{name}" for name in ("one-left", "hand", "one-laid", "stack", "more", "speaker", "caller", "playing")),
    *(f"guess.{name}" for name in ("card", "seat", "called", "kept-silent", "called-last", "slipped")),
)
Blanks = dict[str, str]


class Understanding:
    def __init__(self, messages: Messages, players: Iterable[str]) -> None:
        self._messages, self._sentences = messages, messages.catalogue()
        self._numbers = {messages.number(cards): cards for cards in range(MOST_CARDS)}
        reasons = (messages.text(f"reason.{mistake}") for mistake in Mistake)
        self._blanks = {"player": _one_of(players), "cards": _one_of(self._numbers), "reason": _one_of(reasons)}
        self._patterns: dict[str, list[tuple[re.Pattern[str], Blanks]]] = {}

    def find(self, text: str, *keys: str) -> Blanks | None:
        """The blanks of the first of these sentences that the text holds, in any of its wordings and plural forms."""
        for key in keys:
            for pattern, implied in self._patterns_of(key):
                if found := pattern.search(text):
                    return {"key": key, **implied, **found.groupdict()}
        return None

    def cards(self, found: Blanks | None) -> int:
        return self._numbers[found["cards"]] if found else 0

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

    def __init__(self, understood: Understanding, first: str) -> None:
        self._understood = understood
        self.laid: list[tuple[str, str, bool]] = []  # who, which card, and whether its call was right
        self.stack = 1  # how many cards landed last
        self.caller = ""  # who has just shouted "Referee!"
        self.last_winner: str | None = None
        self._asked = first  # a further guess does not name the child again
        self._in_question, self._counts_stack = ("", "", True), False

    def is_so(self, question: Blanks, state: State, playing: bool) -> bool:
        key, player, card = question["key"], question.get("player"), question.get("card")
        number = self._understood.cards(question) if "cards" in question else 1
        self._asked = player or self._asked
        self._counts_stack = "stack" in key or (self._counts_stack and key in ("guess.one-laid", "guess.more"))
        self._in_question = next((laid for laid in reversed(self.laid) if laid[1] == card), self._in_question)
        match key:
            case "question.win" | "question.win-card":
                return not state.hand(self._asked)
            case "evening.did-you-win":
                return player == (state.winner if playing else self.last_winner)
            case "question.hand" | "question.hand-card" | "guess.one-left" | "guess.hand":
                return state.hand(self._asked) == number
            case "question.stack" | "question.stack-card":
                return self.stack == 2
            case "guess.stack" | "guess.one-laid":
                return self.stack == number
            case "guess.more":
                return (self.stack if self._counts_stack else state.hand(self._asked)) > number
            case "guess.card":
                return any(laid[1] == card for laid in self.laid[-1:])
            case "guess.seat":
                return self._in_question[0] == player
            case "guess.called" | "guess.kept-silent" | "guess.called-last" | "guess.slipped":
                return self._in_question[2] != (key == "guess.slipped")
            case "guess.playing":
                return playing
            case "guess.caller":
                return player == self.caller
        return key == "evening.new-game" and not playing
