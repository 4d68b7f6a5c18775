"""One search for natural groups, which the structure check, the verdict and `segment` all share.

The pool is run in two places. On the smoothed sample it is a test: do its best borders beat those
of tables with no groups? On the rows as the space has them it gives the candidates for labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from clustersense import _defaults as defaults
from clustersense._clustering.families.latent_class import encode
from clustersense._clustering.pool import Candidates, FailedFit, Pool, Proposal
from clustersense._clustering.ranking import Ranking, choose, rank
from clustersense._clustering.smoothed import SmoothedSample, smooth_sample
from clustersense._data.dataset import Dataset
from clustersense._spaces.axes import main_axes
from clustersense._utils.arrays import Floats
from clustersense._utils.threads import fitting


@dataclass
class GroupSearch:
    """Each part is worked out when it is first needed."""

    dataset: Dataset
    # Not cached_property: on Python 3.11 its one lock would make all threads' searches queue.
    _sample: SmoothedSample | None = field(default=None, init=False)

    @property
    def sample(self) -> SmoothedSample:
        if self._sample is None:
            with fitting():
                self._sample = smooth_sample(self.dataset)
        return self._sample

    def smoothed_candidates(self) -> Candidates:
        """The pool that the first three networks are fitted to."""
        pool = Pool(self.sample.points, self.dataset.random_state, defaults.SEGMENT_MIN_SIZE)
        return pool.propose(self.dataset.workers)

    def border_test(self) -> Ranking:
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
        points, answers = self.inputs()
        distinct: dict[bytes, Proposal] = {}
        failures: list[FailedFit] = []

        def add(wanted: Sequence[int] | None) -> None:
            found = Pool(points, self.dataset.random_state, least_rows, wanted, answers).propose(
                self.dataset.workers
            )
            failures.extend(found.failures)
            for proposal in found.proposals:
                distinct.setdefault(proposal.codes.tobytes(), proposal)

        add(None)
        if beyond := [k for k in ks or () if k > defaults.POOL_TIED_MIXTURE_MOST_K]:
            add(beyond)
        return Candidates(list(distinct.values()), failures)

    def ranking(
        self, ks: Sequence[int] | None = None, least_rows: int = defaults.SEGMENT_MIN_SIZE
    ) -> Ranking:
        """The candidates for labels, best first."""
        with fitting():
            return choose(self.sample, self.candidates(ks, least_rows), *self.inputs())
