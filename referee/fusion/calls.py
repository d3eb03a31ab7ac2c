"""How a hypothesis branches over what was said: with a card, as "last card", and under Red Alert."""

from collections.abc import Iterator
from dataclasses import replace

from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import vetoes
from cocotaki.referee.fusion.hypothesis import UNKNOWN, Fault, Hypothesis, Moment, Note
from cocotaki.referee.fusion.model import OWN_SOUND, SECOND_CALL_DELAY, SILENT, TableModel
from cocotaki.referee.fusion.senses import Candidate, Senses, animal_calls, named
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Evidence, Header
from cocotaki.referee.rulings import Unclear

Said = tuple[Candidate, Fault | None]


class Calls:
    def __init__(self, header: Header, model: TableModel, senses: Senses) -> None:
        self._header, self._model, self._senses = header, model, senses
        self._edition = header.game.edition

    def with_card(self, hypothesis: Hypothesis, at: float, player: str, card: Card) -> list[Said]:
        """All that he may have said with this card, each with its prior times its likelihood."""
        owed, rates, claims = self._edition.call_for(card), self._model.rates, hypothesis.claims
        if card == UNKNOWN:
            guessed = self._other_calls(hypothesis, at, player, None, (1 - SILENT) / self._senses.call_count)
            return [(each, None) for each in (Candidate(None, "", SILENT + self._senses.unheard(at, "")), *guessed)]
        if owed is None:
            return list(self._silent(hypothesis, at, player, card))
        right, unheard = 1 - rates.no_call - rates.wrong_call, self._senses.unheard(at, owed)
        heard = [
            each._replace(likelihood=right * each.likelihood)
            for each in self._senses.candidates(at, owed, player, claims)
        ]
        previous = hypothesis.pile[-1] if hypothesis.pile else None
        shared = (
            previous and at - previous.moment.at < vetoes.TOO_FAST and self._edition.call_for(previous.card) == owed
        )
        traceless = right * unheard + rates.shared_call * bool(shared) + SILENT * (card.colour is None)
        said: list[Said] = [(each, None) for each in (*heard, Candidate(None, owed, traceless))]
        if card.colour is None:
            return said
        wrong = self._other_calls(hypothesis, at, player, owed, rates.wrong_call / self._senses.call_count)
        missing = Mistake.NO_GREETING if owed == GREETING else Mistake.NO_SOUND
        veto = Unclear.SOUND if shared else vetoes.of_missing_call(self._senses, self._header, player, at, owed, claims)
        said.append((Candidate(None, owed, rates.no_call + rates.wrong_call * unheard), Fault(player, missing, veto)))
        for each in wrong:
            veto = (
                vetoes.of_wrong_call(self._senses, self._header, at, owed, each.heard, claims) if each.heard else None
            )
            mistake = Mistake.NO_GREETING if owed == GREETING else Mistake.WRONG_SOUND
            said.append((each, Fault(player, mistake, veto, self._ripe(at, each.heard))))
        return said

    def with_hidden_card(self, hypothesis: Hypothesis, at: float, player: str, card: Card) -> Iterator[Hypothesis]:
        """A second call is the best sign of a stack."""
        owed, rates = self._edition.call_for(card), self._model.rates
        if owed is None:
            yield hypothesis
            return
        traceless = (
            rates.shared_call + SILENT * (card.colour is None) + self._senses.unheard(at, owed, SECOND_CALL_DELAY)
        )
        yield hypothesis.times(min(1.0, traceless))
        for each in self._senses.candidates(at, owed, player, hypothesis.claims, SECOND_CALL_DELAY):
            yield hypothesis.claiming(each.heard, owed, each.likelihood)

    def near(self, at: float, call: str | None = None) -> tuple[Heard, ...]:
        return tuple(self._senses.within(self._senses.window(at, call)))

    def _silent(self, hypothesis: Hypothesis, at: float, player: str, card: Card) -> Iterator[Said]:
        slip = self._model.rates.call_on_silent
        yield Candidate(None, "", 1 - slip), None
        judged = self._edition.is_silent(card)  # what comes with a butterfly is not
        if judged:
            unheard = Candidate(None, "", slip * self._senses.unheard(at, card.animal))
            yield unheard, Fault(player, Mistake.SOUND_ON_SILENT, Unclear.SOUND)
        for each in self._other_calls(hypothesis, at, player, None, slip):
            share = OWN_SOUND if each.call == card.animal else (1 - OWN_SOUND) / self._senses.call_count
            veto = vetoes.of_call_on_silent(self._senses, at, each.heard) if each.heard else None
            fault = Fault(player, Mistake.SOUND_ON_SILENT, veto, self._ripe(at, each.heard)) if judged else None
            yield each._replace(likelihood=each.likelihood * share), fault

    def _other_calls(
        self, hypothesis: Hypothesis, at: float, player: str, owed: str | None, prior: float
    ) -> Iterator[Candidate]:
        """A call that taught voices give to somebody else is never held against him."""
        near = self.near(at)
        for call in dict.fromkeys(call for heard in near for call in animal_calls(heard)[:2] if call != owed):
            for each in self._senses.candidates(at, call, player, hypothesis.claims):
                if each.heard and named(each.heard, call) > 0.02 and not self._senses.is_others(each.heard, player):
                    yield each._replace(likelihood=each.likelihood * prior)

    def _ripe(self, at: float, heard: Heard | None) -> float:
        windows = self._header.windows
        return min(heard.until, heard.at + 1) + windows.call_before if heard else at

    def last_card(self, hypothesis: Hypothesis, moment: Moment, player: str, sure: bool) -> Iterator[Hypothesis]:
        """The window for "last card" is over. Whether it was called is also evidence of how many cards he holds."""
        rates, note, at = self._model.rates, hypothesis.note(moment), moment.at
        his = [laid for laid in hypothesis.pile if laid.player == player]
        silenced = self._edition.red_alert and any(
            laid.card.colour is None or self._edition.is_silent(laid.card)
            for laid in hypothesis.pile
            if laid.moment.at >= at
        )
        calls = list(self._senses.candidates(at, LAST_CARD, player, hypothesis.claims, SECOND_CALL_DELAY))
        passing = hypothesis.state.winner == player and [laid.moment for laid in his[-2:-1]] == [moment]
        if passing or not hypothesis.pile:
            # It is not owed on the way through one card, and a break has wiped out the card. Yet it may be called.
            yield from (hypothesis.claiming(c.heard, LAST_CARD, c.likelihood * rates.calls_in_passing) for c in calls)
        if not note or not his or his[-1].moment != moment or hypothesis.state.winner or silenced:
            yield hypothesis
            return
        if (held := hypothesis.state.hand(player)) > 1 and any(each.likelihood > 1 for each in calls):
            hypothesis = hypothesis.blurred(player, {1 - held: rates.miscount / (held - 1) ** 2})
        for branch in hypothesis.split(player):
            if branch.state.hand(player) != 1:
                yield branch
                continue
            for each in (*calls, Candidate(None, LAST_CARD, self._senses.unheard(at, LAST_CARD, SECOND_CALL_DELAY))):
                yield branch.claiming(each.heard, LAST_CARD, each.likelihood * (1 - rates.forgets_last_card))
            if note.fault:  # a fine for the card itself would refill his hand
                yield branch.times(rates.noticed)
                continue
            veto = vetoes.of_missing_call(self._senses, self._header, player, at, LAST_CARD, branch.claims)
            veto = veto if sure else Unclear.HAND
            why = Evidence(call=LAST_CARD, heard=self.near(at, LAST_CARD))
            forgot = replace(note, fault=Fault(player, Mistake.NO_LAST_CARD, veto), why=why)
            yield branch.noting(forgot).times(rates.forgets_last_card)

    def red_alert(self, hypothesis: Hypothesis, heard: Heard) -> Iterator[Hypothesis]:
        """Words that come with a card are judged against that card, and one utterance brings one fine."""
        state, windows = hypothesis.state, self._header.windows
        around = [laid for laid in hypothesis.pile if laid.moment.at > heard.at - windows.call_after]
        hushed = state.red_alert and not (hypothesis.lying or state.winner)
        with_a_card = any(not self._edition.is_silent(laid.card) or not vetoes.is_plain_talk(heard) for laid in around)
        if (
            not hushed
            or with_a_card
            or any(note.fault and note.fault.mistake.forbids_card for note in hypothesis.notes)
        ):
            yield hypothesis
            return
        speaker, last = self._senses.speaker(heard), hypothesis.pile[-1:]
        if not speaker and last and named(heard, LAST_CARD) > vetoes.PLAIN and state.hand(last[0].player) == 1:
            speaker = last[0].player if heard.at - last[0].moment.at < windows.last_card_after else None
        speaker = speaker if speaker in state.game.players else None
        fault = Fault(speaker, Mistake.SPOKE_IN_RED_ALERT, vetoes.of_speech(heard, speaker))
        spoke = (1 - heard.calls.get(NOISE, 0)) * max(0.0, 1 - sum(heard.words.values()))
        spoke *= 1 if speaker else self._model.rates.speaks_in_red_alert
        why = Evidence(top=str(state.top), heard=(heard,))
        yield hypothesis.noting(Note(Moment(heard.at, heard.id), fault=fault, why=why)).times(spoke)
        yield hypothesis.times(1 - spoke)
