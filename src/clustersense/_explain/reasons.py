"""The account of one comparison: every feature's JSD, and the few reasons worth giving."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from clustersense._data.rows import Chunks
from clustersense._explain.differences import Difference, describe
from clustersense._explain.near_duplicates import NearDuplicates
from clustersense._explain.shapes import Shape, diagnose
from clustersense._explain.sides import Sides
from clustersense._stats.divergence import Divergence
from clustersense._utils.arrays import Flags
from clustersense.metrics._jsd import Profile

_LEAST_SHARE_OF_TOP = 0.1  # a far weaker feature is no reason, however certain it is
_MOST_CONSIDERED = 40
_Z = 1.96

Value = TypeVar("Value")


class ByFeature(Mapping[str, Value], Generic[Value]):
    """One value per feature, read from arrays: there may be 50,000 of them per cluster."""

    def __init__(self, positions: Mapping[str, int], read: Callable[[int], Value]) -> None:
        self._positions, self._read = positions, read

    def __getitem__(self, feature: str) -> Value:
        return self._read(self._positions[feature])

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True)
class FeatureComparison:
    """A cluster against another or, if `other` is None, against all other rows."""

    cluster: int
    other: int | None
    divergence: Divergence
    beats_chance: Flags

    def jsd(self, feature: int) -> float:
        return float(self.divergence.jsd[feature])

    def interval(self, feature: int) -> tuple[float, float]:
        margin = _Z * float(self.divergence.error[feature])
        return max(0.0, self.jsd(feature) - margin), min(1.0, self.jsd(feature) + margin)

    def is_tie(self, first: int, second: int) -> bool:
        margin = _Z * np.hypot(*self.divergence.error[[first, second]])
        return bool(abs(self.jsd(first) - self.jsd(second)) <= margin)

    def ranking(self) -> list[int]:
        return list(np.argsort(-self.divergence.jsd.round(12), kind="stable").tolist())


class _Reason(NamedTuple):
    feature: int
    seen: tuple[Sides, Shape]
    twins: list[str]


def give_reasons(
    accounts: Sequence[FeatureComparison],
    profile: Profile,
    twins: NearDuplicates | None,
    most: int,
    chunks: Chunks | None,
) -> list[tuple[Difference, ...]]:
    """For each account, its strongest features that beat chance and do not repeat each other."""
    chosen = [_choose(account, profile, twins, most) for account in accounts]
    described = iter(describe([reason.seen for reasons in chosen for reason in reasons], chunks))
    return [
        tuple(
            replace(
                next(described),
                also=tuple(reason.twins),
                ties_with_previous=at > 0
                and account.is_tie(reason.feature, reasons[at - 1].feature),
            )
            for at, reason in enumerate(reasons)
        )
        for account, reasons in zip(accounts, chosen, strict=True)
    ]


def _is_absent_word(sides: Sides) -> bool:
    """Every cluster lacks the words of the others, so that says little."""
    return sides.feature.kind == "term" and bool(np.less(*sides.shares[:, -2]))


def _choose(
    account: FeatureComparison, profile: Profile, twins: NearDuplicates | None, most: int
) -> list[_Reason]:
    ranking = np.array(account.ranking())
    real = ranking[account.beats_chance[ranking]][: most + _MOST_CONSIDERED].tolist()
    strong = [f for f in real if account.jsd(f) >= _LEAST_SHARE_OF_TOP * account.jsd(real[0])]
    offers = [(f, Sides.of(profile, f, account.cluster, account.other)) for f in strong]
    reasons: list[_Reason] = []
    for feature, sides in [offer for offer in offers if not _is_absent_word(offer[1])] or offers:
        seen = sides, diagnose(sides)
        if original := next((r for r in reasons if twins and twins.are(r.seen, seen)), None):
            original.twins.append(sides.feature.name)
        elif len(reasons) == most:
            break
        else:
            reasons.append(_Reason(feature, seen, []))
    return reasons
