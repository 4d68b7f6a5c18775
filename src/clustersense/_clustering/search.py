"""One look for natural groups, which the structure check, the verdict and `segment` all share."""

from dataclasses import dataclass, field

from clustersense._clustering.ranking import Ranking, default_pool, rank
from clustersense._clustering.smoothed import SmoothedSample, smooth_sample
from clustersense._data.dataset import Dataset
from clustersense._utils.threads import fitting


@dataclass
class GroupSearch:
    """Each part is worked out when it is first needed."""

    dataset: Dataset
    _cloud: SmoothedSample | None = field(default=None, init=False)
    _ranking: Ranking | None = field(default=None, init=False)

    @property
    def cloud(self) -> SmoothedSample:
        with fitting():
            self._cloud = self._cloud or smooth_sample(self.dataset)
        return self._cloud

    @property
    def ranking(self) -> Ranking:
        if self._ranking is None:
            with fitting():
                self._ranking = rank(
                    self.cloud, default_pool(self.cloud, self.dataset.seed, self.dataset.workers)
                )
        return self._ranking
