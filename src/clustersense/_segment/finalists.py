"""The best few clusterings of a table: its natural groups or, failing those, cuts that come back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self, TypeVar

import numpy as np
from scipy.special import expit

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import Clusterer
from clustersense._clustering.codes import ari
from clustersense._clustering.labelling import extend
from clustersense._clustering.pool import FailedFit
from clustersense._clustering.ranking import RankedPool
from clustersense._clustering.reproducibility import Halves
from clustersense._clustering.search import GroupSearch
from clustersense._segment.cuts import CAREFUL_KMEANS, Cuts, best_cuts_first, find_cuts, is_balanced
from clustersense._utils.arrays import Floats, Ints
from clustersense._validate.check_structure import Structure
from clustersense._validate.groups import Groups, find_groups


@dataclass(frozen=True)
class Finalist:
    """A clustering of every row."""

    labels: Ints
    clusterer: Clusterer | None = None
    reproducibility: float = np.nan
    border_chances: Floats | None = None  # None for cuts, and for one segment

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def comes_back(self) -> bool:
        return self.reproducibility >= defaults.COMES_BACK_ARI

    @property
    def weakest_border(self) -> float:
        return np.nan if self.border_chances is None else float(self.border_chances.min())


class HasBorders(Protocol):
    @property
    def comes_back(self) -> bool: ...

    @property
    def weakest_border(self) -> float: ...


Natural = TypeVar("Natural", bound=HasBorders)


def best_natural_first(by_merit: Sequence[Natural]) -> list[Natural]:
    """Half the rows may not show a thin shape that all of them do, so sure borders keep their place."""
    if by_merit and by_merit[0].weakest_border >= defaults.STRONG_EVIDENCE_BORDER:
        return list(by_merit)
    return sorted(by_merit, key=lambda one: not one.comes_back)


@dataclass(frozen=True)
class Finalists:
    """Each method gives a list with the best first, which is empty if nothing meets the limits."""

    search: GroupSearch
    structure: Structure
    halves: Halves
    least_rows: int
    failures: list[FailedFit] = field(default_factory=list)  # of the searches so far
    _cuts_by_k: dict[int, Cuts | None] = field(default_factory=dict)

    @classmethod
    def of(cls, search: GroupSearch, structure: Structure, least_rows: int) -> Self:
        return cls(search, structure, Halves.of(search.dataset), least_rows)

    def natural(self, ks: Sequence[int] | None) -> list[Finalist]:
        return self._ranked(ks) if self.structure.found else []

    def within(self, ks: Sequence[int]) -> list[Finalist]:
        """For a caller who will have one of these numbers of segments, natural or not."""
        natural = self.natural(ks)
        if natural and self._is_convincing(natural[0], ks):
            return natural
        # k-means may not meet the least size where another family does.
        return self._cuts(ks) + natural or self._ranked(ks)

    def useful(self) -> list[Finalist]:
        """The natural groups if they stand up, and otherwise a few cuts that a person can act on."""
        natural = self.natural(None)
        if standing := next(filter(self._stands_up, natural), None):
            return [standing, *(other for other in natural if other is not standing)]
        cuts = self._cuts(defaults.CUT_KS)
        if not cuts:
            return replace(self, least_rows=2)._cuts([2])
        # One contrast that comes back is worth more than several that do not.
        return cuts if cuts[0].comes_back else self._in_two_if_firm() + cuts

    def groups(self, labels: Ints) -> Groups:
        sample = self.search.sample
        return find_groups(sample, labels[sample.positions], int(labels.max()) + 1)

    def _in_two_if_firm(self) -> list[Finalist]:
        halved, cuts = self._cuts([2]), self._cuts_by_k[2]
        is_usable = cuts is not None and is_balanced(cuts) and not cuts.rests_on_one_column
        return [one for one in halved if is_usable and one.comes_back]

    def _stands_up(self, finalist: Finalist) -> bool:
        if not finalist.comes_back:
            return False
        groups = self.groups(finalist.labels)
        largest_share = np.bincount(finalist.labels).max() / len(finalist.labels)
        is_lopsided = largest_share >= defaults.LOPSIDED_SHARE
        return groups.are_all_clear or not (groups.are_mostly_cuts or is_lopsided)

    def _is_convincing(self, natural: Finalist, ks: Sequence[int]) -> bool:
        """Told k, the ranking may have only cuts to choose from, and k-means makes better ones."""
        assert natural.border_chances is not None
        if not natural.comes_back:
            return False
        if natural.weakest_border >= defaults.STRONG_EVIDENCE_BORDER:
            return True
        is_sure = natural.border_chances.mean() >= defaults.SURE_BORDERS
        if not is_sure and (len(ks) == 1 or self.groups(natural.labels).are_mostly_cuts):
            return False
        # With a border in doubt, it must also come back about as well as those cuts would.
        to_match = max((cuts.reproducibility for cuts in self._cuts([natural.k])), default=0)
        return natural.reproducibility >= to_match - defaults.NATURAL_REPRODUCIBILITY_MARGIN

    def _cuts(self, ks: Sequence[int]) -> list[Finalist]:
        dataset, known = self.search.dataset, self._cuts_by_k
        untried = [k for k in ks if k not in known]
        known.update(dict.fromkeys(untried))
        known.update((cuts.k, cuts) for cuts in find_cuts(self.halves, untried))
        large = [
            cuts
            for k in ks
            if (cuts := known[k])
            and round(cuts.smallest_share * len(dataset.rows), 6) >= self.least_rows
        ]
        finalists = [
            Finalist(cuts.labels(dataset), CAREFUL_KMEANS, cuts.reproducibility)
            for cuts in best_cuts_first(large)[: defaults.RUNNERS_UP + 1]
        ]
        return [one for one in finalists if np.bincount(one.labels).min() >= self.least_rows]

    def _ranked(self, ks: Sequence[int] | None) -> list[Finalist]:
        """The ranking's best few. Only until one comes back are they refitted."""
        dataset, positions, least = (
            self.search.dataset,
            self.search.sample.positions,
            self.least_rows,
        )
        if len(positions) < defaults.LEAST_ROWS_TO_CLUSTER:
            return []
        in_proportion = int(np.ceil(least * len(positions) / len(dataset.rows)))
        ranking = self.search.ranking(ks, max(in_proportion, min(least, defaults.SEGMENT_MIN_SIZE)))
        self.failures.extend(ranking.failures)
        shortlist = _shortlist(ranking, ks)
        if not shortlist:
            return []
        labelings = extend(dataset, positions, [ranking.proposals[at].codes for at in shortlist])
        finalists: list[Finalist] = []
        for at, labels in zip(shortlist, labelings, strict=True):
            proposal = ranking.proposals[at]
            if np.bincount(labels, minlength=proposal.k).min() < least:
                continue
            is_settled = any(earlier.comes_back for earlier in finalists)
            agreement = np.nan if is_settled else self.halves.agreement(proposal.clusterer, None)
            chances = expit(ranking.border_odds[at])
            finalists.append(Finalist(labels, proposal.clusterer, agreement, chances))
        return best_natural_first(finalists)


def _shortlist(ranking: RankedPool, ks: Sequence[int] | None) -> list[int]:
    """The ranks of the best few allowed candidates that really differ."""
    chosen: list[int] = []
    for at, proposal in enumerate(ranking.proposals):
        if ks is not None and proposal.k not in ks:
            continue
        agreements = (ari(proposal.codes, ranking.proposals[other].codes) for other in chosen)
        if max(agreements, default=0) < defaults.SAME_CLUSTERING_ARI:
            chosen.append(at)
        if len(chosen) > defaults.RUNNERS_UP:
            break
    return chosen
