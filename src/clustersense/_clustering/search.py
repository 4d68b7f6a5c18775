"""One search for natural groups, which the structure check, the verdict and `segment` all share.

The pool is run in two places. On the smoothed sample it is a test: do its best borders beat those
of tables with no groups? On the rows as the space has them it gives the candidates for labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from clustersense import _defaults as defaults
from clustersense._clustering.families.latent_class import encode
from clustersense._clustering.pool import Candidates, Pool, Proposal
from clustersense._clustering.ranking import RankedPool, choose, rank
from clustersense._clustering.smoothed import SmoothedSample, smooth_sample
from clustersense._data.dataset import Dataset
from clustersense._spaces.axes import main_axes
from clustersense._spaces.maps import mapped_features
from clustersense._utils.arrays import Floats, Ints
from clustersense._utils.threads import fitting


@dataclass
class GroupSearch:
    """Each part is worked out when it is first needed."""

    dataset: Dataset
    # Not cached_property: on Python 3.11 its one lock would make all threads' searches queue.
    _judged: Dataset | None = field(default=None, init=False)
    _sample: SmoothedSample | None = field(default=None, init=False)
    _pools: dict[object, Candidates] = field(default_factory=dict, init=False)
    _rankings: dict[object, RankedPool] = field(default_factory=dict, init=False)

    @property
    def judged(self) -> Dataset:
        """The rows where their borders are judged: in their own space, unless that is a map of another."""
        if self._judged is None:
            self._judged = mapped_features(self.dataset) or self.dataset
        return self._judged

    @property
    def sample(self) -> SmoothedSample:
        if self._sample is None:
            with fitting():
                self._sample = smooth_sample(self.judged)
        return self._sample

    def smoothed_candidates(self) -> Candidates:
        """The pool that the first three networks are fitted to."""
        pool = Pool(self.sample.points, self.dataset.random_state, defaults.SEGMENT_MIN_SIZE)
        return pool.propose(self.dataset.workers)

    def border_test(self) -> RankedPool:
        with fitting():
            return rank(self.sample, self.smoothed_candidates())

    def inputs(self) -> tuple[Floats, Floats]:
        """The sampled rows as points, and as columns for the families that take the table."""
        space, rows = self.dataset.space, self.dataset.rows.take(self.sample.positions)
        return main_axes(space.points(rows)), encode(space, rows)

    def candidates(
        self, ks: Sequence[int] | None = None, least_rows: int = defaults.SEGMENT_MIN_SIZE
    ) -> Candidates:
        """A candidate is ranked against its rivals, so the usual pool joins the one for any wanted k."""
        pools = [self._pool(None, least_rows)]
        if beyond := _beyond_the_usual(ks):
            pools.append(self._pool(beyond, least_rows))
        distinct: dict[bytes, Proposal] = {}
        for pool in pools:
            for proposal in pool.proposals:
                distinct.setdefault(proposal.codes.tobytes(), proposal)
        return Candidates(list(distinct.values()), [fit for pool in pools for fit in pool.failures])

    def ranking(
        self, ks: Sequence[int] | None = None, least_rows: int = defaults.SEGMENT_MIN_SIZE
    ) -> RankedPool:
        """The candidates for labels, best first."""
        key = _beyond_the_usual(ks), least_rows
        if key not in self._rankings:
            with fitting():
                self._rankings[key] = choose(
                    self.sample, self.candidates(ks, least_rows), *self.inputs()
                )
        return self._rankings[key]

    def judge(self, clusterings: Sequence[Ints]) -> dict[bytes, tuple[float, Floats]]:
        """The merit and the border odds of tidy clusterings from elsewhere, by their bytes.

        They are ranked among the pool, and as the work of no family, so that their maker cannot count.
        """
        if not clusterings:
            return {}
        guests = {codes.tobytes(): Proposal((), codes) for codes in clusterings}
        with fitting():
            candidates = Candidates([*self.candidates().proposals, *guests.values()])
            ranked = choose(self.sample, candidates, *self.inputs())
        judged = zip(ranked.proposals, ranked.merits.tolist(), ranked.border_odds, strict=True)
        return {
            one.codes.tobytes(): (merit, odds) for one, merit, odds in judged if not one.methods
        }

    def _pool(self, wanted: tuple[int, ...] | None, least_rows: int) -> Candidates:
        if (wanted, least_rows) not in self._pools:
            points, answers = self.inputs()
            pool = Pool(points, self.dataset.random_state, least_rows, wanted, answers)
            self._pools[wanted, least_rows] = pool.propose(self.dataset.workers)
        return self._pools[wanted, least_rows]


def _beyond_the_usual(ks: Sequence[int] | None) -> tuple[int, ...]:
    return tuple(k for k in ks or () if k > defaults.POOL_TIED_MIXTURE_MOST_K)
