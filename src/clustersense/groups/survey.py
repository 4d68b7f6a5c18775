"""One look for natural groups, which the structure check, the verdict and `segment` all share."""

from dataclasses import dataclass, field

from clustersense.data.dataset import Dataset
from clustersense.groups.cloud import Cloud, make_cloud
from clustersense.groups.ranking import Ranking, default_pool, rank
from clustersense.threads import fitting


@dataclass
class Survey:
    """Each part is worked out when it is first needed."""

    dataset: Dataset
    _cloud: Cloud | None = field(default=None, init=False)
    _ranking: Ranking | None = field(default=None, init=False)

    @property
    def cloud(self) -> Cloud:
        with fitting():
            self._cloud = self._cloud or make_cloud(self.dataset)
        return self._cloud

    @property
    def ranking(self) -> Ranking:
        if self._ranking is None:
            with fitting():
                self._ranking = rank(
                    self.cloud, default_pool(self.cloud, self.dataset.seed, self.dataset.workers)
                )
        return self._ranking
