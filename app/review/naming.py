"""Finds people's names in what a parent has written, however they are spelt."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from anyascii import anyascii

SPELT_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
# Latin, Greek and Cyrillic. In other scripts a word's borders would be lost, as a Hebrew name's after a prefix.
TRANSLITERATED = re.compile("[\0-\u052f\u1e00-\u1fff]")
BETWEEN_PARTS = re.compile(r"[\s\-\u2010-\u2015\u05be'\u2019]+")


def without_names(text: str, names: Iterable[tuple[str, str]], spoken: Iterable[tuple[str, str]] = ()) -> str:
    """Each of `names`, any part of one, and each `spoken` spelling gives way to the alias that it is paired with."""
    names, text = list(names), unicodedata.normalize("NFC", text)
    parts = [(part, alias) for name, alias in names for part in _parts(name) if len(part) > 1]
    found: dict[tuple[int, int], list[str]] = {}
    for spellings in (names, spoken, parts):  # Anna is the player of that name, if there is one, and not Anna Lena
        aliases = defaultdict(list)
        for spelling, alias in spellings:
            for span in _spans(spelling, text):
                aliases[span].append(alias)
        found = aliases | found
    result, done = "", 0
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if end > done:
            result, done = result + text[done:start] + "/".join(dict.fromkeys(found[start, end])), end
    return result + text[done:]


def _parts(name: str) -> list[str]:
    """Its words, also without the signs, digits and emoji that a child has put around them."""
    runs = groupby(name, key=lambda letter: unicodedata.category(letter).startswith(("L", "M", "Cf")))
    return [*BETWEEN_PARTS.split(name), *("".join(run) for is_word, run in runs if is_word)]


def _spans(name: str, text: str) -> Iterator[tuple[int, int]]:
    name = unicodedata.normalize("NFC", name)
    words = [BETWEEN_PARTS.split("".join(_plain(name, extra)).strip()) for extra in ({}, SPELT_OUT)]
    pattern = "|".join(f"(?:{BETWEEN_PARTS.pattern})?".join(map(re.escape, filter(None, each))) for each in words)
    for extra in ({}, SPELT_OUT):
        letters = _plain(text, extra)
        origins = [*(place for place, plain in enumerate(letters) for _ in plain), len(text)]
        for match in re.finditer(rf"(?<![a-z])(?:{pattern})(?=s?(?![a-z\u05d0-\u05ea]))", "".join(letters)):
            if match[0]:
                yield origins[match.start()], max(origins[match.end()], origins[match.end() - 1] + 1)


def _plain(text: str, extra: Mapping[str, str]) -> list[str]:
    """What each character is compared as."""

    def plain(letter: str) -> str:
        if unicodedata.category(letter) in ("Mn", "Cf"):  # vowel points, and marks of direction
            return ""
        return extra.get(letter.lower()) or (anyascii(letter) if TRANSLITERATED.match(letter) else letter).lower()

    return list(map(plain, text))
