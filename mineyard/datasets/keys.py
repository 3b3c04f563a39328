"""Matches the keys and column headers of a file to the fields that a reader knows."""

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from mineyard._util.jsonfiles import quote

_MAX_KEY_LENGTH = 64
_SIMILARITY = 0.8


def _letters(key: str) -> str:
    return re.sub(r"[\s_.\ufeff-]", "", key.lower())


class KnownKeys:
    """The fields that a reader knows. It finds the field for a key, and suggests one for a near miss."""

    def __init__(
        self, fields: Iterable[str], lookalikes: Mapping[str, str], same: Mapping[str, str] | None = None
    ) -> None:
        """`lookalikes` gives a field the other words that people use for it, with spaces between them.

        `same` has the fields that are another name of a field.
        """
        self._by_letters = {_letters(name): name for name in fields}
        self._near = {_letters(word): name for name, words in lookalikes.items() for word in words.split()}
        self._near |= self._by_letters
        self._same = same or {}
        self.named = lru_cache(maxsize=1024)(self._named)
        self.resembled = lru_cache(maxsize=1024)(self._resembled)

    def _named(self, key: str) -> str | None:
        """`Y-Level` and `yLevel` are `y_level`. None for a key that is no field."""
        return self._by_letters.get(_letters(key))

    def _resembled(self, key: str) -> str | None:
        """The field that an unknown key nearly is, as `biom` and `Health (hp)` are."""
        letters = re.sub(r"[(\[].*|\W", "", _letters(key[:_MAX_KEY_LENGTH]))
        if letters in self._near:
            return self._near[letters]
        close = difflib.get_close_matches(letters, self._by_letters, n=1, cutoff=_SIMILARITY)
        return self._by_letters[close[0]] if close else None

    def near_miss(self, keys: Iterable[str]) -> str | None:
        """The problem, if an unknown key resembles a field that no key gives."""
        named = {key: self.named(key) for key in keys}
        for key in (key for key, field in named.items() if field is None):
            if field := self.resembled(key):
                given = {self._same.get(name, name) for name in named.values() if name}
                if self._same.get(field, field) not in given:
                    return (
                        f"{quote(key)} is not a known field, and resembles {field}. "
                        f"Rename it to {field}, or to something less like it."
                    )
        return None
