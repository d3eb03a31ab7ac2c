"""The referee's questions, put so that "yes" or "no" answers them. A "no" leads on to the next guess."""

from dataclasses import dataclass

from cocotaki.app.game.corrections import Correction
from cocotaki.referee.messages import Messages, joined
from cocotaki.referee.records import Verdict
from cocotaki.referee.rulings import Doubt, Unclear

# The guesses, the likeliest first. After the last one, only the page can take the answer.
STACKS, HANDS = (2, 1, 3, 4), (1, 2, 3, 4)


@dataclass(frozen=True, slots=True)
class Guess:
    text: str
    yes: Correction | None = None
    no: Correction | None = None  # what even a "no" settles
    confessor: str | None = None  # whom a "yes" can cost cards, so that nobody else may say it for him
    check: "Guess | None" = None  # asked after a "yes", where one misheard word would otherwise bring a fine


@dataclass(frozen=True, slots=True)
class Question:
    guesses: tuple[Guess, ...]
    announced: bool = False  # the announcer says the first guess, with the ruling


def about_doubt(verdict: Verdict, doubt: Doubt, players: list[str], messages: Messages) -> Question | None:
    """None for a doubt that is only shown on the page."""
    event, player, text = verdict.event, doubt.player, messages.text
    first = joined(messages.spoken(doubt, verdict.why))
    answers = Correction(kind="nothing", doubt=event, answers=verdict.at, target=verdict.at, event=event)

    def settled(**fields: object) -> Correction:
        # Not validated: a game from the terminal can have names that the pages do not take.
        return answers.model_copy(update=fields)

    def holds(count: int) -> Correction:
        return settled(kind="count", player=player, count=count)

    def spoke(name: str) -> Guess:
        fine = settled(kind="fine", player=name, mistake=doubt.suspected)
        check = Guess(text("guess.sure"), fine, confessor=name)
        return Guess(text("guess.speaker", player=name), confessor=name, check=check)

    hands = [Guess(text("guess.hand", cards=messages.number(count)), holds(count)) for count in HANDS[1:]]
    match doubt.about:
        case Unclear.WIN:
            # One card is the count that can bring no fine, should nobody tell the true one.
            guesses = [Guess(first, holds(0), no=holds(1)), Guess(text("guess.one-left")), *hands]
        case Unclear.HAND:
            # Two cards that were laid as one may have been the last two.
            guesses = [Guess(first, holds(HANDS[0])), Guess(text("question.win", player=player), holds(0)), *hands]
        case Unclear.STACK:
            texts = [
                first,
                text("guess.one-laid"),
                *(text("guess.stack", cards=messages.number(n)) for n in STACKS[2:]),
            ]
            guesses = [Guess(each, settled(kind="stack", count=n)) for each, n in zip(texts, STACKS, strict=True)]
        case Unclear.SPEAKER:
            return Question(tuple(map(spoke, players)))
        case _:
            return None
    return Question(tuple(guesses), announced=True)


def about_caller(accused: str, callers: list[str], messages: Messages) -> Question:
    """Somebody has called "Referee!". No guess holds that word, or the referee might hear itself call."""
    accusation = Correction(kind="accuse")
    return Question(
        tuple(
            Guess(
                messages.text("guess.caller", player=name, accused=accused),
                accusation.model_copy(update={"player": name, "other": accused}),
                confessor=name,
            )
            for name in callers
        )
    )
