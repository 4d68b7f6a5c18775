"""The registry of built-in clustering families.

To add one, write a file here that ends in `ALGORITHM = Algorithm(...)`, and give it a row below.
It then works as `clusterer="name"`, joins the pool and the refits, and shows in `--help`.

The command line reads the rows, so each imports its file only when it is first fitted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from clustersense import _defaults as defaults

if TYPE_CHECKING:
    from clustersense._clustering.families.base import Algorithm

Loader: TypeAlias = Callable[[], "Algorithm"]


@dataclass(frozen=True)
class Family:
    """What is known of a family before its code is imported."""

    name: str  # as in clusterer="name"
    title: str  # as in a sentence
    load: Loader
    aliases: tuple[str, ...] = ()
    takes_k: bool = True
    most_rows: int | None = None  # it is fitted on a sample of a larger table
    pool_only: bool = False  # it proposes candidates, but cannot be asked for by name
    by_distances: bool = False  # it sees nothing of the points but their distances


FAMILIES: dict[str, Family] = {}


def register(
    name: str,
    title: str,
    *,
    aliases: tuple[str, ...] = (),
    takes_k: bool = True,
    most_rows: int | None = None,
    pool_only: bool = False,
    by_distances: bool = False,
) -> Callable[[Loader], Loader]:
    def add(load: Loader) -> Loader:
        FAMILIES[name] = Family(
            name, title, load, aliases, takes_k, most_rows, pool_only, by_distances
        )
        return load

    return add


def named_families() -> list[Family]:
    """Those that a user can ask for."""
    return [family for family in FAMILIES.values() if not family.pool_only]


def family_choices() -> str:
    """Their names, for a help text."""
    *others, last = (family.name for family in named_families())
    return f"{', '.join(others)} or {last}"


# --- The rows, simplest first: of two that reproduce a user's labels, the earlier is refitted ---


@register("kmeans", "k-means", most_rows=defaults.KMEANS_MOST_ROWS, by_distances=True)
def _kmeans() -> "Algorithm":
    from clustersense._clustering.families.kmeans import ALGORITHM

    return ALGORITHM


@register(
    "gmm",
    "a Gaussian mixture",
    aliases=("gaussian mixture", "mixture"),
    most_rows=defaults.MIXTURE_MOST_ROWS,
)
def _mixture() -> "Algorithm":
    from clustersense._clustering.families.mixture import ALGORITHM

    return ALGORITHM


@register(
    "ward",
    "Ward's method",
    aliases=("agglomerative",),
    most_rows=defaults.WARD_MOST_ROWS,
    by_distances=True,
)
def _ward() -> "Algorithm":
    from clustersense._clustering.families.ward import ALGORITHM

    return ALGORITHM


@register("hdbscan", "HDBSCAN", takes_k=False, most_rows=defaults.HDBSCAN_MOST_ROWS)
def _hdbscan() -> "Algorithm":
    from clustersense._clustering.families.hdbscan import ALGORITHM

    return ALGORITHM


@register("spectral", "spectral clustering", most_rows=defaults.SPECTRAL_MOST_ROWS)
def _spectral() -> "Algorithm":
    from clustersense._clustering.families.spectral import ALGORITHM

    return ALGORITHM


@register(
    "latent_class", "latent classes", aliases=("lca",), most_rows=defaults.LATENT_CLASS_MOST_ROWS
)
def _latent_class() -> "Algorithm":
    from clustersense._clustering.families.latent_class import ALGORITHM

    return ALGORITHM


@register("leiden", "Leiden", most_rows=defaults.LEIDEN_MOST_ROWS)
def _leiden() -> "Algorithm":
    from clustersense._clustering.families.leiden import ALGORITHM

    return ALGORITHM


@register("peaks", "density peaks", pool_only=True)
def _density_peaks() -> "Algorithm":
    from clustersense._clustering.families.density_peaks import ALGORITHM

    return ALGORITHM
