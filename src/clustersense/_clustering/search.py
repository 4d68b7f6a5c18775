"""One search for natural groups, which the structure check, the verdict and `segment` all share."""

from dataclasses import dataclass, field

from clustersense import _defaults as defaults
from clustersense._clustering.pool import Candidates, Pool
from clustersense._clustering.ranking import Ranking, rank
from clustersense._clustering.smoothing import SmoothedSample, smooth_sample
from clustersense._data.dataset import Dataset
from clustersense._utils.threads import fitting


@dataclass
class GroupSearch:
    """Each part is worked out when it is first needed."""

    dataset: Dataset
    # Not cached_property: on Python 3.11 its one lock would make all threads' searches queue.
    _sample: SmoothedSample | None = field(default=None, init=False)
    _ranking: Ranking | None = field(default=None, init=False)

    @property
    def sample(self) -> SmoothedSample:
        if self._sample is None:
            with fitting():
                self._sample = smooth_sample(self.dataset)
        return self._sample

    @property
    def ranking(self) -> Ranking:
        if self._ranking is None:
            with fitting():
                self._ranking = rank(self.sample, self.propose())
        return self._ranking

    def propose(self) -> Candidates:
        """The default pool, which is the one that the ranking is fitted to."""
        sample, dataset = self.sample, self.dataset
        pool = Pool(sample.points, sample.graph, dataset.random_state, defaults.SEGMENT_MIN_SIZE)
        return pool.propose(dataset.workers)
