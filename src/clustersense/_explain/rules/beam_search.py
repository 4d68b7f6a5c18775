"""A beam search for the best few conditions. Rows are bits, so a trial is an AND and a count."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from clustersense._utils.arrays import Array, Flags, Floats

MOST_CONDITIONS = 4
_BEAM = 8
_RECALL_WEIGHT = 0.7  # β² of the F-score: a rule should above all be right
_PRICE = 0.008  # what a further condition must earn
_PRICE_OF_OR = 0.02

Term: TypeAlias = tuple[int, ...]  # conditions that must all hold


class Found(NamedTuple):
    merit: float
    terms: tuple[Term, ...]  # of which any may hold


@dataclass(frozen=True)
class Search:
    inside: Array  # condition × packed rows of the cluster
    outside: Array
    n_inside: int
    outside_weight: float  # how many inside rows an outside row counts for

    @classmethod
    def of(cls, matches: Flags, is_inside: Flags, outside_weight: float) -> Self:
        return cls(
            _pack(matches[:, is_inside]),
            _pack(matches[:, ~is_inside]),
            int(is_inside.sum()),
            outside_weight,
        )

    def best_rule(self, openings: Sequence[int]) -> tuple[Term, ...]:
        """`openings` are tried first whatever they earn alone: some features work only in pairs."""
        by_length = self._best_terms((), MOST_CONDITIONS, openings)
        rules = [Found(merit, (term,)) for merit, term in by_length]
        for _, first in by_length[: MOST_CONDITIONS - 1]:
            seconds = self._best_terms(first, MOST_CONDITIONS - len(first), openings)
            rules += [Found(merit - _PRICE_OF_OR, (first, second)) for merit, second in seconds]
        return max(rules, key=lambda rule: rule.merit - _PRICE * sum(map(len, rule.terms))).terms

    def _best_terms(
        self, covered: Term, longest: int, openings: Sequence[int]
    ) -> list[tuple[float, Term]]:
        """For each length, the best term to set beside the one that is `covered` already."""
        beam: list[Term] = [()]
        best = []
        for length in range(1, longest + 1):
            trials: dict[Term, float] = {}
            for term in beam:
                merits = self._merits(covered, term)
                trials |= {
                    tuple(sorted({*term, c})): merits[c]
                    for c in np.argsort(-merits, kind="stable")[:2].tolist()
                }
            beam = sorted(trials, key=lambda term: -trials[term])[:_BEAM]
            best.append(self._polish(covered, beam[0], trials[beam[0]]))
            beam = [
                best[-1][1],
                *beam,
                *([(opening,) for opening in openings] if length == 1 else []),
            ]
        return best

    def _polish(self, covered: Term, term: Term, merit: float) -> tuple[float, Term]:
        """Choose each condition again, now that the others are known."""
        for _ in range(2 * len(term) if len(term) > 1 else 0):
            merits = self._merits(covered, term[1:])
            term, merit = (*term[1:], int(merits.argmax())), float(merits.max())
        return merit, tuple(dict.fromkeys(term))

    def _merits(self, covered: Term, term: Term) -> Floats:
        """The F-score of `covered` OR (`term` AND a condition), for every condition."""
        hits, errors = (_count(bits, covered, term) for bits in (self.inside, self.outside))
        return np.asarray(
            (1 + _RECALL_WEIGHT)
            * hits
            / (_RECALL_WEIGHT * self.n_inside + hits + errors * self.outside_weight)
        )


def _pack(matches: Flags) -> Array:
    padded = np.pad(matches, ((0, 0), (0, -matches.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def _count(bits: Array, covered: Term, term: Term) -> Array:
    open_rows = np.bitwise_and.reduce(bits[list(term)], axis=0)
    taken = (
        np.bitwise_and.reduce(bits[list(covered)], axis=0) if covered else np.zeros_like(open_rows)
    )
    counts = np.bitwise_count(bits & (open_rows & ~taken)).sum(axis=1, dtype=np.int64)
    return np.asarray(counts + int(np.bitwise_count(taken).sum()))
