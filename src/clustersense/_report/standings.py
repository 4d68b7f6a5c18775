"""`rank`'s order. It is `segment`'s judgement, of labelings that `segment` did not make.

Each labeling joins the pool of candidates and is ranked with it. If the best follows no natural
groups, and all can be refitted, they are ordered as cuts are.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from clustersense import _defaults as defaults
from clustersense._clustering.codes import explained_share, share_nearest_own_centre
from clustersense._clustering.one_column import disguised_column
from clustersense._clustering.pool import Pool
from clustersense._clustering.search import GroupSearch
from clustersense._report.contenders import Contender
from clustersense._segment.cuts import best_cuts_first, enough_reproducibility, is_balanced
from clustersense._segment.finalists import best_natural_first
from clustersense._spaces.axes import dense
from clustersense._stats.crosstab import cross_table
from clustersense._utils.arrays import Ints
from clustersense._utils.threads import fitting
from clustersense._validate.check_structure import Structure
from clustersense._validate.groups import Groups, find_groups
from clustersense._validate.verdict import tighter_than_shuffled


@dataclass(frozen=True)
class Standing:
    """How one labeling was judged."""

    name: Hashable
    k: int
    coverage: float
    smallest_share: float
    reproducibility: float
    beats_shuffling: bool = False
    merit: float = -np.inf
    weakest_border: float = np.nan
    natural_groups: int = 1
    is_mostly_cuts: bool = True
    explained: float = 0.0
    rests_on_one_column: bool = False
    wholes: tuple[Hashable, ...] = ()  # the labelings that it is, with some rows left out

    @property
    def comes_back(self) -> bool:
        return self.reproducibility >= defaults.COMES_BACK_ARI

    @property
    def is_refitted(self) -> bool:
        return not np.isnan(self.reproducibility)


@dataclass(frozen=True)
class Standings:
    order: tuple[Standing, ...]
    as_cuts: bool
    ties: tuple[Standing, ...]  # with the first


def judge_contenders(
    search: GroupSearch,
    structure: Structure,
    contenders: Sequence[Contender],
    leader: Hashable | None,
) -> Standings:
    """A `leader` comes first in any case, and ties with any that would have been ahead of it."""
    with fitting():
        standings = _measure(search, structure, contenders)
    standings = _without_gains_from_noise(standings, contenders)
    by_merit = sorted(standings, key=lambda one: -one.merit)
    real = [one for one in by_merit if one.beats_shuffling]
    as_cuts = bool(real) and real[0].is_mostly_cuts and all(one.is_refitted for one in real)
    order = _behind_their_wholes(best_cuts_first(real) if as_cuts else _as_natural_groups(real))
    order += [one for one in by_merit if not one.beats_shuffling]

    place = next((at for at, one in enumerate(order) if one.name == leader), 0)
    best = order.pop(place)
    enough = enough_reproducibility(real) if as_cuts else None
    ties = [one for at, one in enumerate(order) if at < place or _is_tied(best, one, enough)]
    return Standings((best, *order), as_cuts, tuple(ties))


def _as_natural_groups(by_merit: Sequence[Standing]) -> list[Standing]:
    """Coming back is known only of those that were refitted, so only they change places."""
    refitted = iter(best_natural_first([one for one in by_merit if one.is_refitted]))
    return [next(refitted) if one.is_refitted else one for one in by_merit]


def _behind_their_wholes(order: Sequence[Standing]) -> list[Standing]:
    places = {one.name: place for place, one in enumerate(order)}

    def place(one: Standing) -> tuple[int, float]:
        return max(places.get(name, 0) for name in (one.name, *one.wholes)), -one.coverage

    return sorted(order, key=place)


def _is_tied(best: Standing, other: Standing, enough_for_cuts: float | None) -> bool:
    is_less_firm = best.comes_back and other.is_refitted and not other.comes_back
    if is_less_firm or not other.beats_shuffling or best.name in other.wholes:
        return False
    if enough_for_cuts is None:
        return abs(best.merit - other.merit) < defaults.RANK_TIED_MERIT
    is_usable = is_balanced(other) and not other.rests_on_one_column
    return is_usable and other.reproducibility >= enough_for_cuts


def _measure(
    search: GroupSearch, structure: Structure, contenders: Sequence[Contender]
) -> list[Standing]:
    dataset, positions = search.dataset, search.sample.positions
    rows = dataset.rows.take(positions)
    points = dense(dataset.space.points(rows))
    least_rows = min(
        defaults.SEGMENT_MIN_SIZE, max(1, len(positions) // defaults.POOL_ROWS_PER_CLUSTER)
    )
    pool = Pool(points, dataset.random_state, least_rows)
    sampled = [one.codes[positions] for one in contenders]
    tidied = [pool.tidy(codes) for codes in sampled]
    judgements = search.judge([codes for codes in tidied if codes.max() > 0])

    standings = []
    for contender, codes, tidy in zip(contenders, sampled, tidied, strict=True):
        standing = _unjudged(contender)
        if tidy.max() > 0:
            merit, border_odds = judgements[tidy.tobytes()]
            k, kept = standing.k, _share_in_clusters(codes, least_rows)
            groups = find_groups(search.sample, codes, k) if structure.found else Groups.one(k)
            explained = explained_share(points, tidy)
            # The networks know only tables with groups. In one cloud, a row on the wrong side of a cut is wrong.
            placed = kept if structure.found else kept * share_nearest_own_centre(points, tidy)
            standing = replace(
                standing,
                beats_shuffling=_beats_shuffling(search, contender, explained),
                merit=merit - defaults.RANK_NOISE_CHARGE * (1 - placed),
                weakest_border=float(expit(border_odds.min())),
                natural_groups=groups.count,
                is_mostly_cuts=groups.are_mostly_cuts,
                explained=explained * kept,
                rests_on_one_column=disguised_column(dataset.space, rows, points, tidy) is not None,
            )
        standings.append(standing)
    return standings


def _unjudged(contender: Contender) -> Standing:
    partition = contender.partition
    smallest = float(partition.shares.min()) if partition.k else 0.0
    return Standing(
        contender.name,
        partition.k,
        partition.coverage,
        smallest,
        contender.reproducibility,
    )


def _share_in_clusters(codes: Ints, least_rows: int) -> float:
    """A cluster that is too small to judge counts as noise."""
    sizes = np.bincount(codes[codes >= 0])
    return float(sizes[sizes >= least_rows].sum() / len(codes))


def _beats_shuffling(search: GroupSearch, contender: Contender, explained: float) -> bool:
    by_chance = contender.partition.k / (
        len(search.sample.positions) * contender.partition.coverage
    )
    if explained > defaults.RANK_TIMES_CHANCE * by_chance:
        return True
    return tighter_than_shuffled(
        search.dataset.with_partition(contender.codes, contender.partition)
    )


def _without_gains_from_noise(
    standings: Sequence[Standing], contenders: Sequence[Contender]
) -> list[Standing]:
    """A labeling that is another with some rows left out is never ahead of that one."""
    judged = list(standings)
    fullest_first = sorted(range(len(judged)), key=lambda at: -judged[at].coverage)
    for place, at in enumerate(fullest_first):
        for fuller in fullest_first[:place]:
            lost = judged[fuller].coverage - judged[at].coverage
            if lost > 0 and _is_part_of(contenders[at].codes, contenders[fuller].codes):
                whole, part = judged[fuller], judged[at]
                judged[at] = replace(
                    part,
                    merit=min(part.merit, whole.merit - defaults.RANK_NOISE_CHARGE * lost),
                    explained=min(part.explained, whole.explained * (1 - lost)),
                    wholes=(*part.wholes, whole.name),
                )
    return judged


def _is_part_of(part: Ints, whole: Ints) -> bool:
    """Whether its clusters are the other's, one to one, on the rows that it keeps."""
    table = cross_table(part, whole)
    is_one_to_one = len(table.counts) == len(set(table.rows)) == len(set(table.columns))
    return is_one_to_one and table.total == np.count_nonzero(part >= 0)
