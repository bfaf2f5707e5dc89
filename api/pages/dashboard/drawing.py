"""Drawing each series with matplotlib."""

import io
import threading
from functools import lru_cache, singledispatch

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from dispatcher.services.overview.series import Forecast, Progress, Timings

ACCENT, MARK, MUTED, RULE = "#0f6b66", "#a85a00", "#59636b", "#e4e6e4"
# In CSS pixels. The templates give the same sizes, so that the page does not jump as a chart loads.
WIDE, NARROW = (520, 260), (330, 230)
FONT_POINTS = 8.5
UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))

# Figures are independent, but they share matplotlib's fonts and caches.
_one_at_a_time = threading.Lock()


@lru_cache(64)
def svg(data: Forecast | Progress | Timings, narrow: bool) -> bytes:
    width, height = NARROW if narrow else WIDE
    with _one_at_a_time:
        figure = Figure(figsize=(width / 96, height / 96))
        # Fixed margins take half the time of a layout engine.
        axes = figure.add_axes((62 / width, 42 / height, 1 - 76 / width, 1 - 52 / height))
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(MUTED)
        axes.tick_params(length=0, pad=5, labelsize=FONT_POINTS, labelcolor=MUTED)
        axes.grid(axis="y", color=RULE)
        axes.set_axisbelow(True)
        _draw(data, axes)
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set(color=MUTED, fontsize=FONT_POINTS)
            axis.set_major_formatter(_tick)
        image = io.BytesIO()
        figure.savefig(image, format="svg", transparent=True, metadata={"Date": None})
    return image.getvalue()


@singledispatch
def _draw(data: object, axes: Axes) -> None:
    raise TypeError(f"no chart for {type(data).__name__}")


@_draw.register
def _forecast(data: Forecast, axes: Axes) -> None:
    # A budget is never given in days.
    unit, length = _unit(min(data.most_seconds, 86_400))
    seconds, errors = np.array(data.points).T
    _area(axes, seconds / length, errors)
    axes.set(xlabel=f"Further work ({unit})", ylabel="Errors removed (estimate)")
    if data.free_seconds:
        reach = min(data.free_seconds, data.most_seconds)
        x, y = reach / length, data.errors_for(reach)
        axes.plot([x, x], [0, y], color=MARK, linewidth=1, linestyle=":", clip_on=False)
        axes.plot([x], [y], "o", color=MARK, markersize=5, clip_on=False, label="Free budget")
        axes.legend(loc="lower right", frameon=False, fontsize=FONT_POINTS, labelcolor=MUTED, handletextpad=0)


@_draw.register
def _progress(data: Progress, axes: Axes) -> None:
    seconds, changes = np.array([(0, 0), *data.points, (data.points[-1][0] + 1, data.changes)]).T
    unit, length = _unit(seconds[-1])
    _area(axes, np.repeat(seconds / length, 2)[1:], np.repeat(changes, 2)[:-1])
    axes.set(xlabel=f"Time since the first ({unit})", ylabel="Changes proposed")


@_draw.register
def _timings(data: Timings, axes: Axes) -> None:
    times = np.array(data.points)
    limits = min(times.min(), 2) / 1.3, max(times.max(), 10) * 1.3
    axes.plot(limits, limits, color=MUTED, linewidth=1, linestyle="--", label="As predicted")
    axes.plot(*times.T, "o", color=ACCENT, alpha=0.45, markersize=4, markeredgewidth=0)
    axes.set(xscale="log", yscale="log", ylim=limits, xlabel="Predicted seconds", ylabel="Actual seconds")
    axes.set_xlim(min(times[:, 0].min(), 2) / 1.3, max(times[:, 0].max(), 10) * 1.3)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if limits[1] < 500 * limits[0] else (1,)))
        axis.set_minor_locator(NullLocator())
    axes.legend(loc="best", frameon=False, fontsize=FONT_POINTS, labelcolor=MUTED)


def _area(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    axes.plot(x, y, color=ACCENT, linewidth=1.8)
    axes.fill_between(x, y, color=ACCENT, alpha=0.08, linewidth=0)
    axes.set(xlim=(0, x[-1] or 1), ylim=(0, 1.08 * max(y[-1], 1)))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))


def _unit(seconds: float) -> tuple[str, int]:
    return next((unit for unit in UNITS if seconds >= 3 * unit[1]), UNITS[-1])


def _tick(value: float, _position: float) -> str:
    return f"{value / 1000:g}k" if value >= 10_000 else f"{value:,g}"
