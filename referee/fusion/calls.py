"""How a hypothesis branches over what was said: with a card, as "last card", and under Red Alert."""

from collections.abc import Iterator
from dataclasses import replace

from cocotaki.referee.cards import GREETING, LAST_CARD, NOISE, Card
from cocotaki.referee.edition import Mistake
from cocotaki.referee.fusion import vetoes
from cocotaki.referee.fusion.hypothesis import UNKNOWN, Fault, Hypothesis, Moment, Note
from cocotaki.referee.fusion.learning import TableModel
from cocotaki.referee.fusion.model import ANIMALS, SECOND_CALL_DELAY, SILENT
from cocotaki.referee.fusion.senses import Candidate, Claims, Senses
from cocotaki.referee.fusion.sounds import TRACE, animal_calls, named, said_with
from cocotaki.referee.observations import Heard
from cocotaki.referee.records import Evidence, Header
from cocotaki.referee.rulings import Unclear

Said = tuple[Candidate, Fault | None]


def _times(said: Candidate, factor: float) -> Candidate:
    return said._replace(likelihood=said.likelihood * factor)


class Calls:
    def __init__(self, header: Header, model: TableModel, senses: Senses) -> None:
        self._header, self._model, self._senses = header, model, senses
        self._edition = header.game.edition

    def with_card(self, hypothesis: Hypothesis, at: float, player: str, card: Card) -> list[Said]:
        """All that he may have said with this card, each with its prior times its likelihood."""
        if card == UNKNOWN:
            acting = self._edition.skips, self._edition.parades, self._edition.reverses  # weighed as cards of their own
            others = (each for each in self._other_calls(hypothesis, at, player) if each.call not in acting)
            guessed = (_times(each, (1 - SILENT) / (ANIMALS - len(acting))) for each in others)
            quiet = Candidate(None, "", SILENT + (1 - SILENT) * self._senses.unheard(at, "", player))
            return [(each, None) for each in (quiet, *guessed)]
        owed = self._edition.call_for(card)
        return list(
            self._owed(hypothesis, at, player, card, owed) if owed else self._silent(hypothesis, at, player, card)
        )

    def with_hidden_card(
        self, hypothesis: Hypothesis, at: float, player: str, card: Card, top: Card
    ) -> list[Candidate]:
        """A second call is the best sign of a stack. Under a silent card, it is the only one."""
        if (owed := self._edition.call_for(card)) is None:
            return [Candidate(None, "", 1.0)]
        rates, is_second = self._model.rates, self._edition.call_for(top) is not None
        delay, silent = SECOND_CALL_DELAY if is_second else None, SILENT * (card.colour is None)
        omitted = rates.shared_call if is_second else rates.no_call
        traceless = min(1.0, omitted + self._senses.unheard(at, owed, player, delay))
        heard = self._senses.candidates(at, owed, player, hypothesis.claims, delay)
        quiet = Candidate(None, owed, silent + (1 - silent) * traceless)
        wrong = () if is_second else (each for each in self._other_calls(hypothesis, at, player) if each.call != owed)
        mended = (right for each in wrong for right in self._corrected(each, at, player, owed, hypothesis.claims))
        return [quiet, *(_times(each, (1 - silent) * (1 - omitted)) for each in (*heard, *mended))]

    def near(self, at: float, player: str, call: str | None = None) -> tuple[Heard, ...]:
        return tuple(self._senses.within(self._senses.window(at, player, call)))

    def _owed(self, hypothesis: Hypothesis, at: float, player: str, card: Card, owed: str) -> Iterator[Said]:
        rates, senses, claims = self._model.rates, self._senses, hypothesis.claims
        right, unheard = said_with(self._edition, card, owed, rates), senses.unheard(at, owed, player)
        shared = any(
            at - laid.moment.at < vetoes.TOO_FAST and self._edition.call_for(laid.card) == owed
            for laid in hypothesis.pile[-1:]
        )
        yield from ((_times(each, right), None) for each in senses.candidates(at, owed, player, claims))
        yield Candidate(None, owed, right * unheard + rates.shared_call * shared + SILENT * (card.colour is None)), None
        if card.colour is None:
            return
        missing, wrong = (Mistake.NO_GREETING,) * 2 if owed == GREETING else (Mistake.NO_SOUND, Mistake.WRONG_SOUND)
        veto = Unclear.SOUND if shared else vetoes.of_missing_call(senses, self._header, player, at, owed, claims)
        silence = Candidate(None, owed, rates.no_call + rates.wrong_call * unheard)
        yield silence, Fault(player, missing, veto or vetoes.of_silence(self._model.voice(player)))
        for each in self._other_calls(hypothesis, at, player):
            if each.heard and each.call != owed:
                veto = vetoes.of_wrong_call(senses, self._header, player, at, owed, each.heard, claims)
                slip = _times(each, said_with(self._edition, card, each.call, rates))
                yield slip, Fault(player, wrong, veto, ripe=self._ripe(at, each.heard))
                yield from ((mended, None) for mended in self._corrected(each, at, player, owed, claims))

    def _corrected(self, wrong: Candidate, at: float, player: str, owed: str, claims: Claims) -> Iterator[Candidate]:
        """The right call has followed a wrong one, or is still to. He may whisper both while another joins in."""
        senses, prior = self._senses, wrong.likelihood * self._model.rates.corrects / ANIMALS
        lost, heard = self._model.voice(player).lost, wrong.heard
        joined = lost * self._model.joined(heard.margin, heard.at - at) if heard else 0.0
        whispered = joined / (1 - lost + joined)
        hidden = whispered + (1 - whispered) * senses.hidden(at, owed, player, SECOND_CALL_DELAY)
        yield wrong._replace(likelihood=prior * hidden)
        for right in senses.candidates(at, owed, player, claims | wrong.claims, SECOND_CALL_DELAY):
            if right.heard and wrong.heard and right.heard.at >= wrong.heard.at:
                yield right._replace(likelihood=prior * right.likelihood, also=wrong.claims)

    def _silent(self, hypothesis: Hypothesis, at: float, player: str, card: Card) -> Iterator[Said]:
        rates, senses = self._model.rates, self._senses
        yield Candidate(None, "", said_with(self._edition, card, None, rates)), None
        judged = self._edition.is_silent(card)  # what comes with a butterfly is not
        if judged:
            unheard = Candidate(None, "", rates.call_on_silent * senses.unheard(at, card.animal, player))
            yield unheard, Fault(player, Mistake.SOUND_ON_SILENT, Unclear.SOUND)
        for each in self._other_calls(hypothesis, at, player):
            veto = vetoes.of_call_on_silent(senses, at, each.heard) if each.heard else None
            fault = Fault(player, Mistake.SOUND_ON_SILENT, veto, ripe=self._ripe(at, each.heard)) if judged else None
            yield _times(each, said_with(self._edition, card, each.call, rates)), fault

    def _other_calls(self, hypothesis: Hypothesis, at: float, player: str) -> Iterator[Candidate]:
        """A call that taught voices give to somebody else is never held against him."""
        for call in dict.fromkeys(call for heard in self.near(at, player) for call in animal_calls(heard)[:2]):
            for each in self._senses.candidates(at, call, player, hypothesis.claims):
                if each.heard and named(each.heard, call) > TRACE and not self._senses.is_others(each.heard, player):
                    yield each

    def _ripe(self, at: float, heard: Heard | None) -> float:
        windows = self._header.windows
        return min(heard.until, heard.at + 1) + windows.call_before if heard else at

    def after_blindness(self, hypothesis: Hypothesis) -> Hypothesis:
        """The eyes may tell only after a card was weighed that they could not see whose its call was."""

        def excused(note: Note) -> Note:
            fault, heard = note.fault, note.called
            if fault and heard and not (fault.veto or fault.mistake.forbids_card):
                veto = Unclear.SOUND if vetoes.may_be_for_a_hidden_card(self._senses, heard) else None
                return replace(note, fault=replace(fault, veto=veto))
            return note

        return hypothesis._replace(notes=tuple(map(excused, hypothesis.notes)))

    def pooled(self, hypothesis: Hypothesis, earlier: Moment, later: Moment) -> Hypothesis:
        """A slip with either of two cards in a row that ask for the same is one slip, and counts as the later card's.

        Otherwise a child who surely made it would go free, because it is unclear with which card.
        """
        run = [laid for laid in hypothesis.pile if laid.moment in (earlier, later)]
        first, second = hypothesis.note(earlier), hypothesis.note(later)
        is_a_run = len(run) == 2 and len({(laid.player, self._edition.call_for(laid.card)) for laid in run}) == 1
        if not (is_a_run and first and second and first.fault) or first.fault.mistake.forbids_card or second.fault:
            return hypothesis
        if not (first.called or second.called):  # two silences may both be whispers
            return hypothesis
        slip = replace(second, fault=first.fault, why=replace(second.why, heard=first.why.heard))
        moved = {earlier: replace(first, fault=None), later: slip}
        return hypothesis._replace(notes=tuple(moved.get(note.moment, note) for note in hypothesis.notes))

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
        # It is not owed on the way through one card, and a break has wiped out the card. Yet it may be called. That is
        # weighed with the winning card, when the accounts in which that card left him one weigh it too.
        in_passing = [] if hypothesis.pile else calls
        if hypothesis.state.winner == player and len(his) > 1 and his[-1].moment == moment:
            passed = his[-2].moment.at
            in_passing = list(self._senses.candidates(passed, LAST_CARD, player, hypothesis.claims, SECOND_CALL_DELAY))
        yield from (hypothesis.claiming(each).times(rates.calls_in_passing) for each in in_passing)
        if not note or not his or his[-1].moment != moment or hypothesis.state.winner == player or silenced:
            yield hypothesis
            return
        if (held := hypothesis.state.hand(player)) > 1 and any(each.likelihood > 1 for each in calls):
            hypothesis = hypothesis.blurred(player, {1 - held: rates.miscount / (held - 1) ** 2})
        for branch in hypothesis.split(player):
            if branch.state.hand(player) != 1:
                yield branch
                continue
            unheard = Candidate(None, LAST_CARD, self._senses.unheard(at, LAST_CARD, player, SECOND_CALL_DELAY))
            yield from (branch.claiming(each).times(1 - rates.forgets_last_card) for each in (*calls, unheard))
            if note.fault:  # a fine for the card itself would refill his hand
                yield branch.times(rates.noticed)
                continue
            if branch.state.winner:  # another has won meanwhile
                yield branch.times(rates.forgets_last_card)
                continue
            veto = vetoes.of_missing_call(self._senses, self._header, player, at, LAST_CARD, branch.claims)
            veto = (veto or vetoes.of_silence(self._model.voice(player))) if sure else Unclear.HAND
            why = Evidence(call=LAST_CARD, heard=self.near(at, player, LAST_CARD))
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
