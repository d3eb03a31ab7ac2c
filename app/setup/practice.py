"""A practice round: observations in, sentences out. Nothing in it is a mistake, and nothing waits for ever."""

from collections import Counter, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cocotaki.app.setup.exercises import Exercise, exercises_for
from cocotaki.referee.cards import NO, NOISE, TALK, Card
from cocotaki.referee.observations import Drew, Heard, Laid, Observation, Odds, Opened, TakenBack
from cocotaki.referee.wording.messages import Messages, joined
from cocotaki.referee.wording.phrases import what_to_call

LIKELY = 0.5
# Seconds, counted only while the referee is silent. A child needs time to search a hand.
FOR_A_CARD, FOR_A_CALL, FOR_A_SECOND_CALL, FOR_SILENCE, FOR_THE_PILE = 12.0, 4.0, 7.0, 2.5, 20.0
CALL_BEFORE = 2.5
WRONG_CARDS = 2  # after so many, the child probably has no such card
UNANSWERED = 2  # after so many exercises in a row, the children have left


@dataclass
class Checks:
    """How the devices did: for each, the tries that went well and all tries."""

    good: Counter[str] = field(default_factory=Counter)
    tried: Counter[str] = field(default_factory=Counter)
    seat_seen: dict[str, bool] = field(default_factory=dict)  # whether a child's arm ever came from his seat

    def note(self, check: str, good: bool) -> None:
        self.good[check] += good
        self.tried[check] += 1

    def note_seat(self, player: str, good: bool) -> None:
        self.seat_seen[player] = good or self.seat_seen.get(player, False)

    @property
    def results(self) -> dict[str, tuple[int, int]]:
        results = {check: (self.good[check], self.tried[check]) for check in ("camera", "microphone", "draw")}
        return results | {"seats": (sum(self.seat_seen.values()), len(self.seat_seen))}

    @property
    def troubles(self) -> list[str]:
        """One miss in four is forgiven, but every seat must be right."""
        needed = {"seats": 1.0}
        return [check for check, (good, tried) in self.results.items() if good < needed.get(check, 0.75) * tried]


@dataclass
class Attempt:
    """Where one exercise stands."""

    began: float
    player: str | None  # None: anyone
    reminded: bool = False
    wrong_cards: int = 0
    answered: bool = False
    card: Card | None = None  # the right one, once it lies there
    listening_from: float | None = None


class Practice:
    def __init__(self, words: Messages, players: Sequence[str], calls: Collection[str] | None) -> None:
        """`calls` are those that the listener can name; for another, any voice will do. None: no microphone."""
        self._words, self._players, self._calls = words, players, calls
        self.exercises = exercises_for(words.edition, len(players), hearing=calls is not None)
        self.position = -1  # until the pile is found
        self.attempt = Attempt(0, None)
        self.checks = Checks()
        self.sentence = words.text("practice.begin")
        self._pile: list[Card | None] = []
        self._heard: deque[Heard] = deque(maxlen=20)
        self._now, self._waited = 0.0, 0.0
        self._unanswered = 0

    @property
    def exercise(self) -> Exercise | None:
        return self.exercises[self.position] if 0 <= self.position < len(self.exercises) else None

    @property
    def finished(self) -> bool:
        return self.position >= len(self.exercises)

    @property
    def top(self) -> Card | None:
        return self._pile[-1] if self._pile else None

    def take(self, item: Observation) -> None:
        match item:
            case Opened(faces=faces):
                self._pile = [_card(faces)]
                if self.position < 0:
                    self._next()
            case Laid(faces=faces) if item.sure > LIKELY:
                covered = self.top
                self._pile.append(_card(faces))
                if self._awaits_move(item.at):
                    self._laid(item, covered)
            case TakenBack():
                self._pile[-1:] = [_card(item.uncovers)] if item.uncovers else []
            case Drew() if item.sure * sum(item.seats.values()) > LIKELY and self._awaits_move(item.at):
                self._drew()
            case Heard() if item.likeliest != NOISE:
                self._heard.append(item)
                # A moo can pass for a "no", and it may come just before its card.
                if item.likeliest == TALK and item.words.get(NO, 0) > LIKELY and self._awaits_move(item.at):
                    self.has_none()
        self._listen()

    def tick(self, now: float, waiting: bool) -> None:
        """Time counts against the children only while `waiting`: the referee is silent, and the page is open."""
        self._waited += min(now - self._now, 1) if waiting else 0
        self._now = now
        attempt, exercise = self.attempt, self.exercise
        if self.position < 0 and self._waited > FOR_THE_PILE:
            self._say(self._words.text("practice.no-pile"))
        elif exercise and attempt.listening_from is None:
            if self._waited > FOR_A_CARD:
                self._no_move(exercise)
        elif exercise and (call := exercise.call(attempt.card, self._words.edition)):
            if self._waited > (FOR_A_SECOND_CALL if attempt.reminded or not exercise.wants_card else FOR_A_CALL):
                self._no_call(call)
        elif exercise and self._waited > FOR_SILENCE:
            self._next(self._praise())

    def has_none(self) -> None:
        """The child has no such card, so anyone may lay it. If nobody can, the rule has at least been told."""
        exercise, attempt = self.exercise, self.attempt
        if exercise is None or not exercise.wants_card or attempt.card:
            return
        attempt.answered, self._unanswered = True, 0
        if attempt.player is None:
            self._next(self._words.text("practice.never-mind"))
        else:
            self._ask_anyone(exercise)

    def skip(self) -> None:
        if self.exercise:
            self._unanswered = 0
            self._next()

    def _ask_anyone(self, exercise: Exercise) -> None:
        self.attempt = Attempt(self._now, None, reminded=True, answered=self.attempt.answered)
        self._say(self._words.text("practice.no-matter"), *self._request(exercise))

    def _awaits_move(self, at: float) -> bool:
        return self.exercise is not None and self.attempt.listening_from is None and at >= self.attempt.began

    def _laid(self, laid: Laid, covered: Card | None) -> None:
        exercise, attempt, card, words = self.exercises[self.position], self.attempt, self.top, self._words
        attempt.answered, self._unanswered = True, 0
        self.checks.note("camera", card is not None)
        if card and exercise.wants_card and exercise.fits(card, covered, words.edition):
            if attempt.player:
                self.checks.note_seat(attempt.player, laid.seats.get(attempt.player, 0) > LIKELY)
            self._right_card(exercise, card, laid.at)
            return
        attempt.wrong_cards += 1
        if attempt.wrong_cards < WRONG_CARDS:
            seen = words.text("practice.that-is", card=words.card(str(card))) if card else words.text("practice.unread")
            self._say(seen, *self._request(exercise))
        elif exercise.wants_card:
            self.has_none()
        else:
            self._next(words.text("practice.never-mind"))

    def _right_card(self, exercise: Exercise, card: Card, at: float) -> None:
        edition = self._words.edition
        judged = exercise.call(card, edition) or (exercise.rule != "match" and edition.is_silent(card))
        if judged and self._calls is not None:
            self.attempt = Attempt(self.attempt.began, self.attempt.player, card=card, listening_from=at - CALL_BEFORE)
            self._waited = 0
        else:
            self._next(self._praise())

    def _drew(self) -> None:
        if self.exercises[self.position].rule == "draw":
            self.checks.note("draw", True)
            self._next(self._praise())
        else:
            self.has_none()

    def _listen(self) -> None:
        exercise, since = self.exercise, self.attempt.listening_from
        if exercise is None or since is None or self._calls is None:
            return
        heard = [each for each in self._heard if each.at >= max(since, self.attempt.began)]
        if call := exercise.call(self.attempt.card, self._words.edition):
            if any(call not in self._calls or _odds(each, call) > LIKELY for each in heard):
                self.checks.note("microphone", True)
                self._next(self._praise())
        elif any(each.likeliest != TALK and each.calls[each.likeliest] > LIKELY for each in heard):
            self._next(self._words.text("practice.hush"))

    def _no_move(self, exercise: Exercise) -> None:
        attempt, text = self.attempt, self._words.text
        if not attempt.reminded:
            attempt.reminded = True
            self._say(
                *self._request(exercise), text("practice.or-none" if exercise.wants_card else "practice.one-card")
            )
        elif attempt.player and exercise.wants_card:
            self._ask_anyone(exercise)
        else:
            if exercise.rule == "draw":
                self.checks.note("draw", False)
            self._unanswered += not attempt.answered
            if self._unanswered < UNANSWERED:
                self._next(text("practice.never-mind"))
            else:
                self.checks.note("camera", False)
                self.position = len(self.exercises)
                self._say(text("practice.nobody"))

    def _no_call(self, call: str) -> None:
        text = self._words.text
        if self.attempt.reminded:
            self.checks.note("microphone", False)
            self._next(text("practice.never-mind"))
        else:
            self.attempt.reminded = True
            self._say(text("practice.unheard"), what_to_call(self._words, call), text("practice.now-you"))

    def _next(self, *first: str) -> None:
        before, self.position = self.exercise, self.position + 1
        if (exercise := self.exercise) is None:
            troubles = [self._words.text(f"practice.trouble-{check}") for check in self.checks.troubles]
            self._say(*first, self._words.text("practice.end"), *troubles, self._words.text("practice.shuffle"))
            return
        player = self._players[self.position % len(self._players)]
        self.attempt = Attempt(self._now, player, listening_from=self._now if exercise.rule == "last" else None)
        explanation = exercise.explanation(self._words) if exercise != before else []
        self._say(*first, *explanation, *self._request(exercise))

    def _request(self, exercise: Exercise) -> list[str]:
        return exercise.request(self._words, self.attempt.player or self._words.text("practice.anyone"), self.top)

    def _praise(self) -> str:
        return self._words.sentence("practice.right", self.position)

    def _say(self, *sentences: str) -> None:
        self.sentence, self._waited = joined(sentences), 0


def _card(faces: Odds) -> Card | None:
    return next((Card.parse(face) for face, odds in faces.items() if odds > LIKELY), None)


def _odds(heard: Heard, call: str) -> float:
    return max(heard.calls.get(call, 0), heard.present.get(call, 0))
