"""The plots: a burst of new sources with jitter and without, and delay against polls."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

_POLLS = "polls_per_feed_day"


def draw_burst(burst: dict[str, list[int]], path: Path) -> None:
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    figure.suptitle("10,000 hourly sources, added within one minute")
    panels = {"no_jitter": ("No jitter", "#b3541e"), "jitter": ("±10% jitter, the default", "#1f6fb2")}
    for axes, (name, (title, colour)) in zip(figure.subplots(2, sharex=True), panels.items(), strict=True):
        per_minute = burst[name]
        axes.stairs(per_minute, [minute / 60 for minute in range(len(per_minute) + 1)], fill=True, color=colour)
        axes.axhline(10_000 / 60, color="black", linestyle="--", linewidth=0.8)
        axes.set_title(f"{title}: the last hour peaks at {max(per_minute[-60:]):,} a minute", loc="left", fontsize=10)
        axes.set(ylabel="Fetches a minute", yscale="log", ylim=(10, 15_000), xlim=(-0.1, len(per_minute) / 60))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Hours since they were added. The dashed line is an even load, and the scale is logarithmic.")
    figure.savefig(path, dpi=110)


def draw_efforts(freshness: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    panels = {"item_delay_minutes": "Mean delay of an item", "feed_delay_minutes": "Mean of each feed's mean delay"}
    lines = {"learned": ("Learned, by poll_effort", "#1f6fb2"), "fixed": ("Fixed interval", "#777777")}
    points = {"multiplicative": ("Multiplicative rule", "#b3541e", "s"), "miniflux": ("Miniflux", "#3a7d44", "^")}
    for axes, (key, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, (label, colour) in lines.items():
            runs = freshness["efforts"][name]
            axes.plot([run[_POLLS] for run in runs], [run[key] for run in runs], "o-", color=colour, label=label)
        for run in freshness["efforts"]["learned"]:
            axes.annotate(f"{run['effort']:g}", (run[_POLLS], run[key]), (-10, -13), textcoords="offset points")
        for name, (label, colour, marker) in points.items():
            axes.plot(freshness[name][_POLLS], freshness[name][key], marker, color=colour, label=label)
        axes.set(title=title, xlabel="Polls a feed a day", ylabel="Minutes", xscale="log", yscale="log")
        axes.set(xticks=(2, 5, 10, 20), yticks=(10, 20, 50, 100, 200, 500))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", frameon=False)
    figure.savefig(path, dpi=110)
