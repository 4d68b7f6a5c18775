"""The trade between silhouette and JSD. The score is a line in α, so no refit is needed."""

from collections.abc import Sequence

Point = tuple[float, float]  # silhouette, JSD score


def undominated(points: Sequence[Point]) -> list[int]:
    """The candidates that no other beats on both, from the highest silhouette down."""
    frontier: list[int] = []
    for at in sorted(range(len(points)), key=lambda at: (-points[at][0], -points[at][1])):
        if not frontier or points[at][1] > points[frontier[-1]][1]:
            frontier.append(at)
    return frontier


def winning_ranges(points: Sequence[Point]) -> dict[int, tuple[float, float]]:
    """The α from which, and up to which, each candidate that ever wins does so."""
    rest, ranges, start = undominated(points), {}, 0.0
    while rest:
        leader, *rest = rest
        overtakes = [_crossing(points[leader], points[rival]) for rival in rest]
        end = min(overtakes, default=1.0)
        ranges[leader] = start, end
        rest, start = rest[overtakes.index(end) :] if rest else [], end
    return ranges


def _crossing(leader: Point, rival: Point) -> float:
    lost, gained = leader[0] - rival[0], rival[1] - leader[1]
    return lost / (lost + gained)
