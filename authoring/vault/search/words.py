"""Search by words. Chinese and Japanese have no spaces, so their terms are characters and pairs of them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np

from ....assets.arrays import Array

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_RUNS = re.compile(rf"[{_UNSPACED}]+|\d+|[^\W\d_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_ACCENTS = re.compile("[\u0300-\u036f]")
_FILLERS = frozenset(["a", "an", "and", "for", "in", "of", "on", "or", "the", "to", "with", "的"])


def words_of(text: str) -> list[str]:
    """`SM_streetLamp02` has the words `sm`, `street`, `lamp` and `02`."""
    return _RUNS.findall(_HUMPS.sub(" ", unicodedata.normalize("NFKC", text)).casefold())


def terms_of(text: str) -> list[str]:
    terms = list[str]()
    for word in words_of(text):
        terms += [*word, *map("".join, pairwise(word))] if _IS_UNSPACED(word) else [_stem(word)]
    return terms


def _stem(word: str) -> str:
    """The same for a noun and its regular plural, with or without accents. It need not be a word."""
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    return re.sub(r"ie$", "y", re.sub(r"(ch|sh|x|ss|us)e$", r"\1", word)) if word.endswith("e") else word


def weighted_terms(name: str, tags: Iterable[str], description: str) -> dict[str, float]:
    """A term counts most in a short name, and least in the description."""
    named = terms_of(name)
    weights = dict.fromkeys(terms_of(description), 0.4) | dict.fromkeys(terms_of(" ".join(tags)), 0.7)
    weights |= dict.fromkeys(_joined(name), 0.8)
    return weights | dict.fromkeys(named, 0.8 + 0.2 / max(1, sum(len(term) > 1 for term in named)))


def _joined(text: str) -> Iterator[str]:
    """So that `streetlamp` finds `street_lamp`, and `street lamp` finds `streetlamp`."""
    return (_stem(first + second) for first, second in pairwise(words_of(text)))


def term_key(term: str) -> int:
    """Two sums of 32 bits, so that an index holds numbers and no strings."""
    data = term.encode(errors="replace")
    return crc32(data) << 32 | crc32(data[::-1])


class Postings:
    """An inverted index: for each use of a term, the row and the weight, in the order of the terms' keys."""

    def __init__(self, keys: Array, rows: Array, weights: Array, count: int) -> None:
        self.keys, self.rows, self.weights, self._count = keys, rows, weights, count

    @classmethod
    def of(cls, documents: Iterable[dict[str, float]]) -> "Postings":
        documents = list(documents)
        keys = np.fromiter((term_key(term) for terms in documents for term in terms), np.uint64)
        weights = np.fromiter((weight for terms in documents for weight in terms.values()), np.float32)
        rows = np.repeat(np.arange(len(documents), dtype=np.int32), list(map(len, documents)))
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], rows[order], weights[order], len(documents))

    @classmethod
    def merged(cls, parts: Sequence[tuple["Postings", Sequence[int]]], count: int) -> "Postings":
        """Each part comes with the new number of each of its rows, or -1 to drop it."""
        keys = np.concatenate([part.keys for part, _ in parts])
        weights = np.concatenate([part.weights for part, _ in parts])
        rows = np.concatenate([np.array(numbers, np.int32)[part.rows] for part, numbers in parts])
        order = np.argsort(keys, kind="stable")
        order = order[rows[order] >= 0]
        return cls(keys[order], rows[order], weights[order], count)

    def scores(self, query: str) -> Array:
        """From 0 to 1: the share of the query's terms that each row has, where a rare term is a larger share."""
        terms = dict.fromkeys(terms_of(query))
        scores, whole = np.zeros(self._count, np.float32), 0.0
        for term in [term for term in terms if term not in _FILLERS] or terms:
            uses = self._uses(term)
            rarity = math.log(1 + self._count / max(1, uses.stop - uses.start))
            scores[self.rows[uses]] += rarity * self.weights[uses]
            whole += rarity
        scores /= whole or 1
        for uses in map(self._uses, _joined(query)):
            share = 2 / len(words_of(query))
            scores[self.rows[uses]] = np.maximum(scores[self.rows[uses]], share * self.weights[uses])
        return scores

    def _uses(self, term: str) -> slice:
        key = np.uint64(term_key(term))
        return slice(int(self.keys.searchsorted(key)), int(self.keys.searchsorted(key, "right")))
