"""AnnData, the single-cell format (Virshup et al. 2024): a matrix of features, with notes on its rows."""

import sys
import warnings
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from clustersense._utils.errors import InputError, unknown_name

DEFAULT_SPACE = "X_pca"
ROW_NAMES = "obs_names"


class Parts(NamedTuple):
    """What is read of an AnnData."""

    layer: str
    matrix: Any
    feature_names: tuple[str, ...]
    obs: Any  # a pandas table, with the rows' names as its first column too
    obsm: Mapping[str, Any]


def is_annotated(data: Any) -> bool:
    anndata = sys.modules.get("anndata")  # whoever holds one has imported it
    return anndata is not None and isinstance(data, anndata.AnnData)


def is_h5ad(path: Any) -> bool:
    return str(path).lower().endswith(".h5ad")


def read_h5ad(path: Path) -> Any:
    if find_spec("anndata") is None:
        raise InputError(
            f"{path.name}: an .h5ad file needs anndata. "
            "Install clustersense with its extra: clustersense[anndata]."
        )
    import anndata

    try:
        with warnings.catch_warnings(action="ignore"):  # about old formats and repeated names
            return anndata.read_h5ad(path)
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}.") from None
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path.name} is damaged, or is no .h5ad file: {error}") from None


def take_apart(data: Any, layer: str | None) -> Parts:
    """By default the features are those of `raw`, as in scanpy: `X` is often scaled, and cut to a few genes."""
    from anndata.utils import make_index_unique

    if data.isbacked:
        data = data.to_memory()
    layers = _layer_names(data)
    if not layers:
        raise InputError("This AnnData has no matrix of features: no X, no raw and no layer.")
    layer = layers[0] if layer is None else layer
    if layer not in layers:
        raise unknown_name("layer", layer, layers)
    holder = data.raw if layer == "raw" and data.raw is not None else data
    matrix = data.layers[layer] if holder is data and layer in data.layers else holder.X
    obs = data.obs.copy(deep=False)
    if ROW_NAMES not in obs:
        obs.insert(0, ROW_NAMES, obs.index)
    names = make_index_unique(holder.var_names.astype(str))
    return Parts(layer, matrix, tuple(names), obs, dict(data.obsm))


def _layer_names(data: Any) -> list[str]:
    main = {"raw": data.raw, "X": data.X}
    present = [name for name, own in main.items() if own is not None]
    return [*present, *filter(None, data.layers)]
