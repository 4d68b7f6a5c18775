"""Small helpers for assertions."""

import json

import pytest


def exactly(expected, tolerance=1e-9):
    """Equal but for rounding. NaN equals NaN."""
    return pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)


def strict_json(text):
    """Parse JSON, and refuse the NaN and Infinity that Python would let through."""
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def warnings_about(result, words):
    return [message for message in result.warnings if words in message]
