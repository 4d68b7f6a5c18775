"""Why `rank`'s first is first, and what is wrong with each of the others."""

import numpy as np

from clustersense import _defaults as defaults
from clustersense._report.standings import Standing, Standings
from clustersense._segment.cuts import is_balanced
from clustersense._utils import words


def recommendation(standings: Standings) -> str:
    best, *others = standings.order
    if not best.beats_shuffling:
        return "No candidate has clusters that are better than shuffled labels, so none is recommended."
    why = _merits(best, standings)
    if standings.ties:
        tied = words.listing([f"“{one.name}”" for one in (best, *standings.ties)], most=4)
        tie = f"It is a tie between {tied}, so take the one that is easiest to act on."
        return f"{tie} “{best.name}” is put first: {why}."
    if not others:
        return f"“{best.name}” is the only candidate: {why}."
    return f"Choose “{best.name}”: {why}. The next best, “{others[0].name}”, {remark(others[0], standings)}."


def _merits(best: Standing, standings: Standings) -> str:
    halves = f"two separate halves of the rows agree on them at {words.score(best.reproducibility)} out of 1"
    if standings.as_cuts and best.is_mostly_cuts:
        cuts = f"its {best.k} segments are cuts, not natural groups"
        if not best.comes_back:
            return f"{cuts}, and another sample would give others ({halves}), but none does clearly better"
        return f"{cuts}, but they come back ({halves}) and explain the most among those that do so as well"
    if best.natural_groups == best.k:
        merits = f"its {best.k} clusters are natural groups"
    elif best.natural_groups > 1:
        merits = f"its {best.k} clusters form {best.natural_groups} natural groups"
    else:
        merits = f"its {best.k} clusters are cuts, not natural groups"
    if len(standings.order) > 1 and all(one.merit <= best.merit for one in standings.order):
        merits += ", and they fit the rows best"
    return f"{merits}; {halves}" if best.is_refitted else merits


def remark(one: Standing, standings: Standings) -> str:
    """What follows the candidate's name in a sentence."""
    best = standings.order[0]
    if one.k < 2:
        return "has only one cluster" if one.k else "puts no row in a cluster"
    if one.merit == -np.inf:
        return "has fewer than two clusters that are large enough to judge"
    if not one.beats_shuffling:
        return "is no better than shuffled labels"
    if one is best:
        return "is put first" if standings.ties else "is recommended"
    if any(one is tied for tied in standings.ties):
        return "ties with the first"
    if one.coverage < best.coverage:
        return f"leaves {words.percent(1 - one.coverage)} of the rows in no cluster"
    if best.comes_back and one.is_refitted and not one.comes_back:
        return "does not come back in two halves of the rows"
    return _as_cuts(one, best) if standings.as_cuts else _as_groups(one, best)


def _as_cuts(one: Standing, best: Standing) -> str:
    if not is_balanced(one):
        return f"has a segment of under {defaults.CUT_LEAST_SHARE:.0%} of the rows"
    if one.rests_on_one_column:
        return "is one column in disguise"
    if one.reproducibility < best.reproducibility:
        return "comes back less well"
    return "explains less of the variation"


def _as_groups(one: Standing, best: Standing) -> str:
    if one.k > best.k and one.natural_groups < one.k:
        return "cuts through a natural group"
    if one.k < best.natural_groups:
        return "joins groups that are really apart"
    return "fits the rows less well" if one.merit < best.merit else "is less sure to come back"
