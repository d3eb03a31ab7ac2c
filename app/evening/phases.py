"""The life of an evening as one pure step, `(evening, event) -> (evening, effects)`.

Only this step says that a game has begun, is paused or is over. `TABLE`, at the end, tells what each event does in
each phase.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from cocotaki.app.evening.events import (
    Answer,
    Ask,
    Close,
    Count,
    CutOff,
    Dealt,
    Effect,
    EndEvening,
    EndGame,
    Ending,
    Event,
    Fault,
    Gathered,
    GoOn,
    Hold,
    Log,
    Lost,
    Pause,
    Play,
    Podium,
    Query,
    Refuse,
    Ruled,
    Say,
    Start,
    Terms,
    Tick,
)
from cocotaki.app.evening.trail import Trail, blames
from cocotaki.referee.acts import SetHand
from cocotaki.referee.records import Amended, Ordered, Paused, Signal, Standing, Struck, Verdict, Withdrawn
from cocotaki.referee.rulings import Fine, Win

# Seconds after a win for which play can withdraw it: while the table is calm, and at most.
CALM_AFTER_WIN, WATCH_AFTER_WIN = 20.0, 60.0
# Seconds with no new deal: until the referee asks, and until the evening ends by itself.
ASK_AFTER, ENDS_AFTER = 90.0, 300.0
# A game whose win was missed ends with somebody holding no more than this, by the referee's count.
NEARLY_OUT = 2
# So many cards from more than one seat show that "go on" was missed, or that a replay was left open.
PLAYING_ON = 3
# Nobody is looking at the page when these begin or end, so that is said aloud.
SPOKEN_HOLDS = {Hold.WAIT, Hold.CARD}
WHEN_LOST = {"camera": "spoken.no-picture", "disk": "spoken.unsaved"}  # of lost sound, the announcer tells
WHEN_BACK = {"camera": "spoken.picture-back", "microphone": "spoken.sound-back"}


class Phase(StrEnum):
    STOPPED = "stopped"  # no game is open, and the devices are free
    PLAYING = "playing"
    PAUSED = "paused"
    WON = "won"  # the table is still watched, since a win is withdrawn if play goes on
    WAITING = "waiting"  # for a deal. The game is over, but its log stays open for Undo
    PODIUM = "podium"  # like STOPPED, but the next game starts a new score


@dataclass(frozen=True, slots=True)
class Evening:
    """All but the phase describes the open game, and starts afresh with the next."""

    phase: Phase = Phase.STOPPED
    terms: Terms = field(default_factory=Terms)
    standing: Standing = field(default_factory=lambda: Standing({}, None, None))
    played: bool = False  # a card has been laid
    trail: Trail = field(default_factory=Trail)
    holds: frozenset[Hold] = frozenset()
    asking: Query | None = None
    lost: frozenset[str] = frozenset()
    since: float = 0.0  # the latest pause, or the end of the game

    @property
    def is_open(self) -> bool:
        return self.phase not in (Phase.STOPPED, Phase.PODIUM)

    @property
    def in_play(self) -> bool:
        return self.phase in (Phase.PLAYING, Phase.PAUSED)

    @property
    def now(self) -> float:
        return self.trail.now


def step(evening: Evening, event: Event) -> tuple[Evening, list[Effect]]:
    turn = _Turn(evening)
    TABLE[type(event)][list(Phase).index(evening.phase)](turn, event)
    return turn.evening, turn.effects


class _Turn:
    """One step in the making. The public methods are the cells of the table."""

    def __init__(self, evening: Evening) -> None:
        self.evening = evening
        self.effects: list[Effect] = []

    def ignore(self, event: Event) -> None:
        pass

    def refuse(self, event: Event) -> None:
        self._do(Refuse("error.playing"))

    def start(self, event: Play) -> None:
        if self.evening.is_open:
            self._close("ended")
        self._begin(event.terms, Start(event.resumes))

    def follow(self, event: Ruled) -> None:
        """A card that was thrown in is let off before anything is said. If nobody can be asked, play goes on."""
        before, trail = self.evening, self.evening.trail
        for record in event.records:
            trail = trail.noting(record)
        self._set(trail=trail, played=event.played)
        news = (each for each in event.records if isinstance(each, Verdict | Signal))
        thrown_in = [each for each in news if trail.is_thrown_in(each.event)]
        if any(isinstance(each, Verdict) and isinstance(each.ruling, Win) for each in thrown_in):
            self._give_up()  # a hand that is thrown in wins nothing
            return
        blamed = {each.event for each in thrown_in if blames(each)}
        cards = [card for card in trail.cards if card.event in blamed]
        self._do(*(Log(Amended(trail.now, card.at, no_fine=True, event=card.event)) for card in cards))
        self._stand(event.standing)
        self._notice_moving_on(event)
        if cards and before.terms.attended and self.evening.phase is Phase.PLAYING:
            self._hold(frozenset({Hold.THROWN}), cards[-1].at)
            self._ask(Query("evening.playing"))

    def hold(self, event: Pause) -> None:
        if event.hold in SPOKEN_HOLDS and not self.evening.holds:
            self._do(Say("heeded.paused"))
        self._hold(self.evening.holds | {event.hold}, event.at)

    def release(self, event: GoOn) -> None:
        self._release(*([event.hold] if event.hold else Hold), aloud=event.spoken)

    def think_again(self, event: GoOn) -> None:
        """People can go on with a game that they have given up."""
        if event.hold is None and not self.evening.standing.winner:
            self._enter(Phase.PAUSED if self.evening.holds else Phase.PLAYING)
        if event.hold or self.evening.in_play:
            self.release(event)

    def gather(self, event: Gathered) -> None:
        """It may only be for a new draw pile, so no fine goes yet. But dealing is no drawing."""
        self._ask(None)
        self._hold(self.evening.holds - {Hold.THROWN} | {Hold.GATHERED}, event.at)
        self._set(trail=replace(self.evening.trail, gathered_at=event.at))
        if self.evening.trail.follows_win:
            self._forgive()
        elif self.evening.in_play:
            self._ask_who_won(self._nearly_out())
        if self.evening.phase is Phase.WON:
            self._enter(Phase.WAITING)

    def doubt_deal(self, event: Dealt) -> None:
        """With the same top card, the discards have only become a new draw pile, or had been hidden."""
        if event.same:
            self._release(Hold.GATHERED)
        elif self.evening.played:
            self._ask(Query("evening.new-game", opening=event.opening, at=self.evening.now))
        elif Hold.GATHERED in self.evening.holds:
            self._close("replaced")
            self._begin(self.evening.terms, Start(opening=event.opening, replaces=True))

    def deal(self, event: Dealt) -> None:
        if Hold.GATHERED in self.evening.holds or not event.same:
            self._next_game(event.opening, self.evening.now)

    def answer(self, event: Answer) -> None:
        if event.query == self.evening.asking:
            self._set(asking=None)
            self._heed(event.query, event.yes)

    def miss(self, event: Lost) -> None:
        before = self.evening.lost
        self._set(lost=event.devices)
        self._do(*(Say(key) for device, key in WHEN_LOST.items() if device in event.devices - before))
        self._do(*(Say(key) for device, key in WHEN_BACK.items() if device in before - event.devices))

    def pass_time(self, event: Tick) -> None:
        self._set(trail=replace(self.evening.trail, now=event.now))

    def idle(self, event: Tick) -> None:
        """The cards may have been put away with nobody saying so. The camera must not stay on for that."""
        self.pass_time(event)
        evening = self.evening
        if evening.terms.attended and Hold.GATHERED in evening.holds and event.now > evening.since + ENDS_AFTER:
            self.cut_off(event)
            if evening.terms.scored:
                self.end_evening(event)

    def watch(self, event: Tick) -> None:
        self.pass_time(event)
        won_at, stirred_at = self.evening.since, self.evening.trail.stirred_at
        if event.now > min(max(won_at, stirred_at) + CALM_AFTER_WIN, won_at + WATCH_AFTER_WIN):
            self._enter(Phase.WAITING)

    def wait(self, event: Tick) -> None:
        before = self.evening
        self.pass_time(event)
        if not (before.terms.series or before.asking):
            self._close("ended")
        elif before.terms.scored and event.now > before.since + ENDS_AFTER:
            self.end_evening(event)
        elif before.terms.scored and before.now <= before.since + ASK_AFTER < event.now:
            self._ask(Query("evening.one-more"))

    def end(self, event: Event) -> None:
        self._spare_thrown()
        self._close("ended")

    def cut_off(self, event: Event) -> None:
        self._spare_thrown()
        self._close("cut off")

    def end_evening(self, event: Event) -> None:
        if self.evening.is_open:
            self._close("ended")
        self.evening = Evening(Phase.PODIUM)
        self._do(Podium())

    def rebuild(self, event: Fault) -> None:
        """The game goes on from its log. If that is behind, people must check what is in memory."""
        terms = self.evening.terms
        if not (event.saved or event.lasting or Hold.FAULT in self.evening.holds):
            self._hold(self.evening.holds | {Hold.FAULT})
            return
        self._close("abandoned")
        if terms.attended and not event.lasting:
            self._begin(terms, Start(resumes=event.session))

    def abandon(self, event: Fault) -> None:
        self._close("abandoned")

    def _stand(self, standing: Standing) -> None:
        before = self.evening
        self._set(standing=standing)
        if standing.winner == before.standing.winner:
            return
        if not standing.winner:
            self._enter(Phase.PAUSED if before.holds else Phase.PLAYING)
        else:
            self._enter(Phase.WAITING if before.phase is Phase.WAITING or Hold.GATHERED in before.holds else Phase.WON)
        self._set(since=before.now)
        if before.terms.scored:
            self._do(Count())
        if standing.winner and (asked := before.asking) and asked.key == "evening.new-game":
            self._next_game(asked.opening, asked.at)

    def _notice_moving_on(self, event: Ruled) -> None:
        evening = self.evening
        players = [card.player for card in evening.trail.cards if card.at > evening.since]
        if len(players) >= PLAYING_ON and len(set(players) - {None}) > 1:
            self._release(Hold.WAIT, Hold.REPLAY)
        if evening.trail.called_since(evening.since):
            self._release(Hold.THROWN)
        if any(isinstance(each, Withdrawn) and isinstance(each.verdict.ruling, Fine) for each in event.records):
            self._release(Hold.REPLAY)  # the dispute is settled
        if evening.asking and evening.asking.players and any(isinstance(each, Ordered) for each in event.records):
            self._ask(None)  # people have set a count in place of an answer

    def _heed(self, query: Query, yes: bool | None) -> None:
        match query.key, yes:
            case "evening.playing", False:
                self._give_up()
            case "evening.playing", _:
                self._set(trail=self.evening.trail.vouched() if yes else self.evening.trail)
                self._release(Hold.THROWN)
            case "evening.did-you-win", True:
                self._forgive()
                self._do(Log(Ordered(self.evening.now, SetHand(query.players[0], 0))))
            case "evening.did-you-win", _:
                self._ask_who_won(query.players[1:] if yes is False else ())
            case "evening.new-game", _ if yes or (yes is None and self._seems_over()):
                self._next_game(query.opening, query.at)
            case "evening.new-game", _:
                self._release(Hold.GATHERED)
            case "evening.one-more", True:
                self._set(since=self.evening.now)
            case "evening.one-more", False:
                self.end_evening(EndEvening())

    def _give_up(self) -> None:
        won, candidates = self.evening.trail.follows_win, self._nearly_out()
        self._forgive()
        self._hold(self.evening.holds | {Hold.THROWN})
        self._enter(Phase.WAITING)
        self._set(since=self.evening.now)
        if not won:
            self._ask_who_won(candidates)

    def _ask_who_won(self, players: tuple[str, ...]) -> None:
        """Two cards that are laid as one leave the referee's count too high, and it misses the win."""
        if players:
            self._ask(Query("evening.did-you-win", players))
        elif self.evening.phase is Phase.WAITING:
            self._do(Say("evening.given-up"))

    def _nearly_out(self) -> tuple[str, ...]:
        hands, trail = self.evening.standing.hands, self.evening.trail
        last = (name for name in trail.last_players if name in hands and hands[name] <= NEARLY_OUT)
        return tuple(dict.fromkeys([*trail.may_have_won, *last]))

    def _seems_over(self) -> bool:
        """Whether the game had ended in all but name, and its cards were seen to be gathered."""
        evening, trail = self.evening, self.evening.trail
        nearly_out = any(cards <= NEARLY_OUT for cards in evening.standing.hands.values())
        return Hold.GATHERED in evening.holds and bool(nearly_out or trail.may_have_won or trail.thrown)

    def _forgive(self) -> None:
        """Take the thrown cards out of the game: the latest first, or new mistakes would be found in the rest."""
        for card in reversed(self.evening.trail.thrown):
            self._do(Log(Amended(self.evening.now, card.at, void=True, event=card.event)))

    def _spare_thrown(self) -> None:
        """Nothing has confirmed that the game was given up, so its cards stay on record, but not their fines."""
        trail = self.evening.trail
        if trail.is_giving_up and trail.follows_win:
            self._forgive()
        elif trail.is_giving_up:
            self._do(*(Log(Struck(trail.now, card.at, event=card.event)) for card in trail.thrown))

    def _next_game(self, opening: str | None, dealt_at: float) -> None:
        """Children do not wait while the referee asks whether this is a new game."""
        unseen = self.evening.now - dealt_at if self.evening.trail.stirred_at > dealt_at else 0
        if self.evening.in_play:
            self._forgive()
        self._close("ended")
        if self.evening.terms.series:
            self._begin(self.evening.terms, Start(opening=opening, unseen=unseen))

    def _begin(self, terms: Terms, start: Start) -> None:
        self.evening = Evening(Phase.PLAYING, terms)
        self._do(start)

    def _close(self, how: Ending) -> None:
        self.evening = Evening(Phase.STOPPED, self.evening.terms)
        self._do(Close(how))

    def _release(self, *holds: Hold, aloud: bool = False) -> None:
        before = self.evening
        self._hold(before.holds - set(holds))
        goes_on = (before.phase, self.evening.phase) == (Phase.PAUSED, Phase.PLAYING)
        if goes_on and (aloud or before.holds & {*SPOKEN_HOLDS, Hold.THROWN}):
            self._do(Say("heeded.going-on"))

    def _hold(self, holds: frozenset[Hold], at: float | None = None) -> None:
        """The log is paused exactly while something holds the game."""
        before = self.evening
        at = before.now if at is None else round(at, 3)
        if holds == before.holds:
            return
        self._set(holds=holds)
        if Hold.GATHERED not in holds:
            self._set(trail=replace(before.trail, gathered_at=None))
        if bool(holds) != bool(before.holds):
            self._do(Log(Paused(at, bool(holds))))
        if before.in_play:
            self._enter(Phase.PAUSED if holds else Phase.PLAYING)
            self._set(since=at if holds - before.holds else before.since)

    def _enter(self, phase: Phase) -> None:
        """A question belongs to the phase in which it was asked."""
        if phase is not self.evening.phase:
            self._ask(None)
            self._set(phase=phase)

    def _ask(self, query: Query | None) -> None:
        if query and not self.evening.terms.attended:
            self._heed(query, None)
        elif query != self.evening.asking:
            self._set(asking=query)
            self._do(Ask(query))

    def _set(self, **changes: Any) -> None:
        self.evening = replace(self.evening, **changes)

    def _do(self, *effects: Effect) -> None:
        self.effects += effects


_ = _Turn
# fmt: off
TABLE: dict[type, tuple[Callable[[_Turn, Any], None], ...]] = {
    #            STOPPED        PLAYING       PAUSED        WON            WAITING        PODIUM
    Play:       (_.start,       _.refuse,     _.refuse,     _.start,       _.start,       _.start),
    Ruled:      (_.ignore,      _.follow,     _.follow,     _.follow,      _.follow,      _.ignore),
    Gathered:   (_.ignore,      _.gather,     _.gather,     _.gather,      _.gather,      _.ignore),
    Dealt:      (_.ignore,      _.doubt_deal, _.doubt_deal, _.deal,        _.deal,        _.ignore),
    Pause:      (_.ignore,      _.hold,       _.hold,       _.ignore,      _.ignore,      _.ignore),
    GoOn:       (_.ignore,      _.ignore,     _.release,    _.release,     _.think_again, _.ignore),
    Answer:     (_.ignore,      _.answer,     _.answer,     _.ignore,      _.answer,      _.ignore),
    Lost:       (_.ignore,      _.miss,       _.miss,       _.miss,        _.miss,        _.ignore),
    Tick:       (_.ignore,      _.pass_time,  _.idle,       _.watch,       _.wait,        _.ignore),
    EndGame:    (_.ignore,      _.end,        _.end,        _.end,         _.end,         _.ignore),
    EndEvening: (_.end_evening, _.refuse,     _.refuse,     _.end_evening, _.end_evening, _.ignore),
    CutOff:     (_.ignore,      _.cut_off,    _.cut_off,    _.end,         _.end,         _.ignore),
    Fault:      (_.ignore,      _.rebuild,    _.rebuild,    _.abandon,     _.abandon,     _.ignore),
}
# fmt: on
