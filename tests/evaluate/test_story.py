import numpy as np

import clustersense as cs


def test_the_story_says_what_held_split_and_merged():
    first, second = (np.repeat(list(labels), 50) for labels in ("abbcd", "vwxyy"))
    second[0] = "w"  # one stray row is no flow
    assert {(c.fate, c.first, c.second) for c in cs.compare(first, second).story} == {
        ("held", ("a",), ("v",)),
        ("split", ("b",), ("w", "x")),
        ("merged", ("c", "d"), ("y",)),
    }


def test_nothing_holds_between_unrelated_labelings():
    first, second = np.random.default_rng(0).integers(6, size=(2, 2000))
    assert {change.fate for change in cs.compare(first, second).story} == {"dissolved", "formed"}
