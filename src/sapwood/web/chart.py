"""The geometry of the chart of hints over time."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import NamedTuple

from sapwood.learn.usage import Usage
from sapwood.model import DAY, iso_time

DAYS = 30
_LEFT, _WIDTH, _TOP, _BOTTOM = 30, 600, 10, 150
_LABEL_EVERY = 7


class Bar(NamedTuple):
    day: str
    label: str
    x: int
    usage: Usage
    tops: dict[str, float]  # each series is part of the one before, so it is drawn over it


class Chart(NamedTuple):
    bars: list[Bar]
    lines: list[tuple[int, float]]  # a count, and the height at which it lies
    left: int = _LEFT
    right: int = _LEFT + _WIDTH
    bottom: int = _BOTTOM
    bar_width: int = _WIDTH // DAYS - 6


def layout(by_day: Mapping[str, Usage], now: float) -> Chart:
    moments = [now - ago * DAY for ago in reversed(range(DAYS))]
    usages = [by_day.get(iso_time(moment)[:10], Usage()) for moment in moments]
    half = max(1, *((usage.given + 1) // 2 for usage in usages))

    def height(count: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * count / (2 * half), 1)

    bars = [
        Bar(
            day=iso_time(moment)[:10],
            label="" if (DAYS - 1 - place) % _LABEL_EVERY else time.strftime("%d %b", time.gmtime(moment)).lstrip("0"),
            x=_LEFT + 3 + place * (_WIDTH // DAYS),
            usage=usage,
            tops={series: height(count) for series, count in usage._asdict().items() if count},
        )
        for place, (moment, usage) in enumerate(zip(moments, usages, strict=True))
    ]
    return Chart(bars, [(count, height(count)) for count in (0, half, 2 * half)])
