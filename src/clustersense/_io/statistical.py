"""SPSS and Stata files: value labels become levels, and declared missing values gaps."""

import io
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from clustersense import _defaults as defaults
from clustersense._io.cells import RawTable
from clustersense._io.streams import check_unpacked_size, check_width
from clustersense._utils.errors import InputError

SPSS_MAGIC = (b"$FL2", b"$FL3")
STATA_MAGIC = b"<stata_dta>"


def read_statistical(content: bytes, encoding: str | None) -> RawTable:
    import pyreadstat

    is_spss = content.startswith(SPSS_MAGIC)
    read = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    try:
        _, head = read(
            io.BytesIO(content),
            metadataonly=True,
            user_missing=True,
            output_format="dict",
            encoding=encoding,
        )
        check_width(len(head.column_names))
        check_unpacked_size(8 * len(head.column_names) * (head.number_rows or 0))
        values, about = read(io.BytesIO(content), output_format="dict", encoding=encoding)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        UnicodeError,
        OverflowError,
    ) as error:
        raise InputError(
            f"It cannot be read as {'an SPSS' if is_spss else 'a Stata'} file ({error})."
        ) from error
    names = list(about.column_names)
    labels = {
        name: _without_missing(
            about.variable_value_labels.get(name, {}), head.missing_ranges.get(name, [])
        )
        for name in names
    }
    columns = [
        _column(values[name], labels[name], about.variable_measure.get(name)) for name in names
    ]
    return RawTable(
        names,
        columns,
        lambda row: f"row {row + 1}",
        "stored",
        questions={name: text for name, text in about.column_names_to_labels.items() if text},
        labelled=frozenset(
            name
            for name, cells in zip(names, columns, strict=True)
            if labels[name] and pa.types.is_dictionary(cells.type)
        ),
        has_declared_gaps=bool(head.missing_ranges or head.missing_user_values),
    )


def _without_missing(labels: Mapping[Any, str], ranges: list[dict[str, Any]]) -> dict[Any, str]:
    return {
        code: label
        for code, label in labels.items()
        if not any(own["lo"] <= code <= own["hi"] for own in ranges)
    }


def _column(values: Any, labels: Mapping[Any, str], measure: str | None) -> pa.ChunkedArray:
    cells = pa.array([None if value == "" else value for value in values], from_pandas=True)
    codes = sorted(cells.unique().drop_null().to_pylist())
    if pa.types.is_temporal(cells.type) or not codes or not _has_levels(codes, labels, measure):
        return pa.chunked_array([cells])
    is_ordered = measure == "ordinal"
    if is_ordered and not isinstance(codes[0], str):
        codes = _whole_scale(codes, labels)
    level_of = {code: (labels.get(code) or _spelt(code)) if labels else code for code in codes}
    positions = {level: position for position, level in enumerate(dict.fromkeys(level_of.values()))}
    indices = pa.array(
        [positions.get(level_of.get(code)) for code in cells.to_pylist()], pa.int32()
    )
    return pa.chunked_array(
        [pa.DictionaryArray.from_arrays(indices, list(positions), ordered=is_ordered)]
    )


def _has_levels(codes: list[Any], labels: Mapping[Any, str], measure: str | None) -> bool:
    """A scale with labels for only some values, such as its two ends, stays numbers."""
    if isinstance(codes[0], str):
        return bool(labels)
    if measure in ("nominal", "ordinal"):
        return bool(labels) or len(codes) <= defaults.FEW_CODES
    numbers = sorted(code for code in labels if not isinstance(code, str))
    skips_steps = len(numbers) < 2 or numbers[1] - numbers[0] > 1
    return all(code in labels for code in codes) and not (measure == "scale" and skips_steps)


def _whole_scale(codes: list[float], labels: Mapping[Any, str]) -> list[float]:
    """A step that nobody chose is still one, unless its code stands apart, as 99 does."""
    low, high = codes[0], codes[-1]
    while low - 1 in labels:
        low -= 1
    while high + 1 in labels:
        high += 1
    return sorted({*codes, *(code for code in labels if low <= code <= high)})


def _spelt(code: Any) -> str:
    return str(code).removesuffix(".0")
