"""What people have said about the moments of a stored game, and which doubts that settles."""

from collections.abc import Sequence
from typing import NamedTuple

from cocotaki.referee.acts import Penalise
from cocotaki.referee.history.amending import corrections_in, in_force
from cocotaki.referee.records import Amended, Answered, Input, Ordered, Record, Struck, Targeted, Verdict
from cocotaki.referee.rulings import Doubt, Fine, Unclear


class Answer(NamedTuple):
    about: Targeted
    correction: Amended | Ordered | None  # None if people only waved the question away

    @property
    def is_on_the_mistake(self) -> bool:
        """Whether it says that the suspected mistake was made, or that it was not."""
        match self.correction:
            case Amended(no_fine=no_fine, mistake=mistake):
                return no_fine or mistake is not None
            case Ordered(_, order):
                return isinstance(order, Penalise)
        return False

    def settles(self, doubt: Doubt) -> bool:
        if isinstance(self.about, Answered):
            return self.about.about in (None, doubt.about) or (self.is_on_the_mistake and doubt.suspected is not None)
        said = self.correction
        if not isinstance(said, Amended):
            return False
        told = {Unclear.CARD: said.card, Unclear.SEAT: said.player, Unclear.STACK: said.count}
        return told.get(doubt.about) is not None


def answers_in(records: Sequence[Record]) -> list[Answer]:
    """Those that have not been taken back, the latest last. An `Answered` comes straight after what people decided."""
    made = {each.id: each for each in corrections_in(records) if isinstance(each, Amended | Ordered)}
    kept, found = {each.id for each in in_force(corrections_in(records))}, list[Answer]()
    for record in records:
        if isinstance(record, Amended) and record.id in kept and _describes(record):
            found.append(Answer(record, record))
        elif isinstance(record, Answered):
            decided = made.get((record.id or 0) - 1)
            if decided is None or decided.at != record.at:
                found.append(Answer(record, None))
            elif decided.id in kept and not _describes(decided):
                found.append(Answer(record, decided))
    return found


def disowned(records: Sequence[Record]) -> set[Verdict]:
    """The fines that came only of an amendment which has been taken back, and so leave no trace."""
    kept, causes = {each.id for each in in_force(corrections_in(records))}, dict[Verdict, Record | None]()
    cause: Record | None = None
    for record in records:
        if isinstance(record, Input) and not isinstance(record, Answered):
            cause = record
        elif isinstance(record, Verdict) and isinstance(record.ruling, Fine) and not getattr(cause, "void", False):
            causes[record] = cause
    return {fine for fine, cause in causes.items() if isinstance(cause, Amended) and cause.id not in kept}


def waivers_in(records: Sequence[Record]) -> list[Targeted]:
    """Where people have ruled out a fine."""
    kept = in_force(corrections_in(records))
    return [each for each in kept if isinstance(each, Struck) or (isinstance(each, Amended) and each.no_fine)]


def _describes(correction: Amended | Ordered) -> bool:
    """Whether it tells which card it was, whose, or how many."""
    if isinstance(correction, Ordered) or correction.mistake:
        return False
    return bool(correction.card or correction.player or correction.count)
