import sys
from types import SimpleNamespace

import numpy as np
import pytest

from clustersense._clustering.families import FAMILIES, Family


@pytest.fixture
def blobs():
    """Three distant groups, largest first."""
    truth = np.repeat([0, 1, 2], [70, 50, 30])
    centres = np.array([[0, 0], [12, 2], [5, 14]])
    return centres[truth] + np.random.default_rng(0).normal(size=(150, 2)), truth


@pytest.fixture
def add_family(monkeypatch):
    """Register a family for one test."""

    def add(name, algorithm, **row):
        file = SimpleNamespace(ALGORITHM=algorithm)
        monkeypatch.setitem(sys.modules, f"{Family.__module__}.{name}", file)
        monkeypatch.setitem(FAMILIES, name, Family(name, name, **row))

    return add
