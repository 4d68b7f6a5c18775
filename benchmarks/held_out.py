"""Scoring a real table by a model that was fitted without it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from benchmarks.fit_model import held_out_path
from clustersense._clustering import model

# Other benchmarks' sets that share rows with one of the model's tables.
_OTHER_NAMES = {
    "uci/ecoli": "ecoli",
    "uci/statlog": "image_segmentation",
    "uci/wine": "wine",
    "digits": "mnist64",
}


@contextmanager
def unseen(name: str, cache: Path) -> Iterator[None]:
    """Replace the model that ships by one from the cache of its fit, if it has seen this table."""
    stored = model.stored_model()
    seen, name = stored["provenance"]["tables"].split(), _OTHER_NAMES.get(name, name)
    if name in seen:
        stored = json.loads(held_out_path(cache, seen.index(name)).read_text(encoding="utf-8"))
    model.fitted_model.cache_clear()
    with mock.patch.object(model, "stored_model", return_value=stored):
        yield
    model.fitted_model.cache_clear()
