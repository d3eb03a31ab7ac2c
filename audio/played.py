"""Calls that were made in play, each labelled by its card, and which of them the ears may go by.

A mistake that slipped through bears the wrong label. So a take counts only if most of the takes that sound like it have
its label, which is Wilson's edited nearest neighbour rule. One that is like no other waits for a second. Where
taught takes sound like it, they alone vote, or old mistakes would outvote a warm-up that was made to mend them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from cocotaki.audio import Samples
from cocotaki.audio.hearing import cache
from cocotaki.audio.hearing.matching import Example, example_of, likeness
from cocotaki.audio.voices import Take, Voices

# Of each call. More would cost time in every passage.
MOST_SURE, MOST_WAITING = 6, 3
# Two different calls are seldom this alike. Higher, and a child who varies his call is never learnt.
_ALIKE = 0.68


def listened_to(
    made: Iterable[tuple[str, str, Samples]], known: Mapping[str, cache.Examples] | None = None
) -> Iterator[Take]:
    """From (call, speaker, samples). They come from a real room, so they are learnt in no simulated one."""
    for call, speaker, samples in made:
        if examples := (known or {}).get(cache.key_of(samples)) or tuple(filter(None, [example_of(samples)])):
            yield Take(call, speaker, samples, examples)


class PlayedCalls:
    def __init__(self, taught: Voices, earlier: Iterable[Take] = ()) -> None:
        """The oldest of the `earlier` takes comes first."""
        self._taught = taught
        self._takes: dict[Example, Take] = {}
        self._alike: dict[Example, dict[Example, str]] = {}  # with their calls
        for take in earlier:
            self._put(take)
        self._cap()

    @property
    def takes(self) -> list[Take]:
        """Sure or waiting, the oldest first."""
        return list(self._takes.values())

    @property
    def voices(self) -> Voices:
        return replace(self._taught, played=tuple(filter(self._is_sure, self.takes)))

    def add(self, take: Take) -> None:
        self._put(take)
        self._cap()

    def remove(self, example: Example) -> None:
        self._takes.pop(example, None)
        self._alike.pop(example, None)
        for alike in self._alike.values():
            alike.pop(example, None)

    def _put(self, take: Take) -> None:
        example = take.examples[0]
        self.remove(example)
        labelled = ((each.examples[0], each.call) for each in (*self._taught.takes, *self.takes))
        self._alike[example] = {other: call for other, call in labelled if likeness(example, other) > _ALIKE}
        for other in self._alike[example].keys() & self._takes.keys():
            self._alike[other][example] = take.call
        self._takes[example] = take

    def _is_sure(self, take: Take) -> bool:
        alike = self._alike[take.examples[0]]
        votes = [call for other, call in alike.items() if other not in self._takes] or list(alike.values())
        return 2 * votes.count(take.call) > len(votes)

    def _cap(self) -> None:
        """Each child's newest stay longest, so that one who plays often does not crowd out the others."""
        groups: dict[tuple[str, bool], list[tuple[int, int, Example]]] = {}
        newer = Counter[tuple[str, bool, str]]()
        for age, take in enumerate(reversed(self.takes)):
            group = take.call, self._is_sure(take)
            groups.setdefault(group, []).append((newer[*group, take.speaker], age, take.examples[0]))
            newer[*group, take.speaker] += 1
        for (_, is_sure), ranked in groups.items():
            for *_, example in sorted(ranked)[MOST_SURE if is_sure else MOST_WAITING :]:
                self.remove(example)
