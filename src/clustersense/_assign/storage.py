"""The segments file: plain JSON, with a format number. Every format ever written must stay readable."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clustersense._assign.classifier import Classifier, Support
from clustersense._data.schema import Field, Schema
from clustersense._data.space import Space
from clustersense._results.result import to_json
from clustersense._spaces import GIVEN, NAMED_SPACES
from clustersense._spaces.given import GivenSpace
from clustersense._spaces.scaled import ScaledSpace
from clustersense._spaces.scales import CategoryScale, NumberScale, Scale
from clustersense._stats.bins import Bins, FeatureBins
from clustersense._utils.arrays import Array
from clustersense._utils.errors import InputError

KIND, FORMAT = "clustersense segments", 1


def to_text(parts: Mapping[str, Any]) -> str:
    """Every key is spelt out here, so that renaming an attribute cannot change the format."""
    schema, space, classifier, territory = (
        parts[name] for name in ("schema", "space", "classifier", "territory")
    )
    stored = {
        "kind": KIND,
        "format": FORMAT,
        **{
            name: parts[name]
            for name in (
                "labels",
                "method",
                "agreement",
                "held_out_agreement",
                "shares",
                "misfit_share",
                "rows_used",
            )
        },
        "columns": [_pick(field, "name", "kind", "levels") for field in schema.fields],
        "array_names": schema.array_names,
        "space": {
            "name": space.kind.name,
            "origin": parts["origin"],
            "scales": [_scale_to_dict(scale) for scale in _scales_of(space)],
        },
        "classifier": _pick(classifier, "weights", "offsets", "clusters"),
        "territory": _pick(territory, "anchors", "clusters", "reach"),
        "bins": [
            _pick(feature, "name", "kind", "edges", "levels") for feature in parts["bins"].features
        ],
        "counts": parts["counts"],
    }
    lines = (
        f" {json.dumps(key)}: {json.dumps(to_json(value), allow_nan=False)}"
        for key, value in stored.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _pick(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _scale_to_dict(scale: Scale) -> dict[str, Any]:
    if isinstance(scale, CategoryScale):
        return _pick(scale, "name", "slots", "shares", "weight")
    return _pick(scale, "name", "mean", "centre", "unit", "log_shift", "lowest")


def read(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or stored.get("kind") != KIND:
        raise InputError(
            f"{path} is not a saved segmentation. Make one with --save-segments, or .segments.save()."
        )
    if not isinstance(stored.get("format"), int) or stored["format"] < 1:
        raise InputError(f"{path} is damaged (it has no format number). Save the segments again.")
    if stored["format"] > FORMAT:
        raise InputError(
            f"{path} has format {stored['format']}, from a newer clustersense. Upgrade to read it."
        )
    try:
        return _checked(_from_dict(stored))
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged ({type(error).__name__}: {error}). Save the segments again."
        ) from None


def _from_dict(stored: dict[str, Any]) -> dict[str, Any]:
    space, model, land = stored["space"], stored["classifier"], stored["territory"]
    fields = tuple(Field(c["name"], c["kind"], tuple(c["levels"])) for c in stored["columns"])
    features = tuple(
        FeatureBins(b["name"], b["kind"], _floats(b["edges"]), tuple(b["levels"]))
        for b in stored["bins"]
    )
    held_out = stored["held_out_agreement"]
    return {
        "labels": tuple(map(_hashable, stored["labels"])),
        "method": str(stored["method"]),
        "agreement": float(stored["agreement"]),
        "held_out_agreement": np.nan if held_out is None else float(held_out),
        "schema": Schema(fields, stored["array_names"] and tuple(stored["array_names"])),
        "space": _space_from_dict(space),
        "origin": _floats(space["origin"]),
        "classifier": Classifier(
            stored["method"],
            _floats(model["weights"]),
            _floats(model["offsets"]),
            _ints(model["clusters"]),
        ),
        "territory": Support(
            _floats(land["anchors"]), _ints(land["clusters"]), _floats(land["reach"])
        ),
        "shares": _floats(stored["shares"]),
        "misfit_share": float(stored["misfit_share"]),
        "rows_used": int(stored["rows_used"]),
        "bins": Bins(features),
        "counts": _ints(stored["counts"]),
    }


def _checked(parts: dict[str, Any]) -> dict[str, Any]:
    """Kernels index these arrays without bounds checks, so their shapes must agree."""
    k, width, model, land = (
        len(parts["labels"]),
        len(parts["origin"]),
        parts["classifier"],
        parts["territory"],
    )
    fields = {field.name: field for field in parts["schema"].fields}
    levels = {name: len(field.levels) for name, field in fields.items() if field.kind == "category"}
    requirements = [
        model.weights.shape == (len(model.offsets), width) == (len(model.clusters), width),
        land.anchors.shape == (len(land.clusters), width),
        max(model.clusters.max(), land.clusters.max())
        < k
        == len(land.reach)
        == len(parts["shares"]),
        parts["counts"].shape == (k, parts["bins"].starts[-1]),
        parts["space"].kind == GIVEN or len(parts["space"].owners) == width,
        all(field.kind in ("number", "date", "category") for field in fields.values()),
        all(
            f.kind == fields[f.name].kind and len(f.levels) == levels.get(f.name, -1) + 1
            for f in parts["bins"].features
        ),
        all(
            len(getattr(s, "slots", ())) == len(fields[s.name].levels)
            for s in _scales_of(parts["space"])
        ),
    ]
    if not all(requirements):
        raise ValueError("its parts do not fit together")
    return parts


def _scales_of(space: Space) -> tuple[Scale, ...]:
    return space.scales if isinstance(space, ScaledSpace) else ()


def _space_from_dict(stored: dict[str, Any]) -> Space:
    """Only its `points` are ever asked for."""
    if stored["name"] == GIVEN.name:
        return GivenSpace(GIVEN)
    scales = tuple(map(_scale_from_dict, stored["scales"]))
    return ScaledSpace(NAMED_SPACES[stored["name"]], scales, {})


def _scale_from_dict(stored: dict[str, Any]) -> Scale:
    if "slots" in stored:
        return CategoryScale(
            stored["name"],
            _ints(stored["slots"]),
            _floats(stored["shares"]),
            float(stored["weight"]),
        )
    mean, centre, unit, lowest = (
        float(stored[name]) for name in ("mean", "centre", "unit", "lowest")
    )
    return NumberScale(stored["name"], mean, centre, unit, stored["log_shift"], lowest)


def _floats(values: Any) -> Array:
    return np.asarray_chkfinite(values, dtype=np.float64)


def _ints(values: Any) -> Array:
    array = np.array(values, dtype=np.int64)
    if array.min(initial=0) < 0:
        raise ValueError("a count or position is negative")
    return array


def _hashable(label: Any) -> Any:
    return tuple(map(_hashable, label)) if isinstance(label, list) else label
