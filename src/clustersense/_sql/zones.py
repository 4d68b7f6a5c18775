"""Local times, held as seconds, in a named zone or at a fixed offset."""

from datetime import datetime
from zoneinfo import ZoneInfo

from clustersense._utils import words


def local_time(seconds: float, zone: str | None) -> datetime:
    moment = words.moment(seconds)
    if zone is None:
        return moment
    is_offset = zone.startswith(("+", "-"))
    return moment.replace(
        tzinfo=datetime.strptime(zone, "%z").tzinfo if is_offset else ZoneInfo(zone)
    )


def is_one_instant(seconds: float, zone: str | None) -> bool:
    """False in the hour that a change of the clocks skips or repeats."""
    moment = local_time(seconds, zone)
    return moment.utcoffset() == moment.replace(fold=1).utcoffset()
