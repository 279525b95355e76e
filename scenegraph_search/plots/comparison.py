"""Strategies side by side."""

from matplotlib.figure import Figure

from ..simulation import Comparison
from .canvas import FAINT, ROUTE, style


@style
def draw(comparison: Comparison) -> Figure:
    records = comparison.records()
    figure = Figure((11, 3.8), layout="constrained")
    bars, curves = figure.subplots(1, 2)
    names, seconds = [r["strategy"] for r in records], [r["seconds"] for r in records]
    margins = [r["seconds_margin"] or 0 for r in records]
    drawn = bars.barh(names, seconds, xerr=margins, color=[ROUTE] + [FAINT] * (len(names) - 1))
    bars.bar_label(drawn, fmt="%.0f", padding=4)
    bars.set(xlabel=f"mean seconds, with the 95% interval of the difference from {names[0]}")
    bars.invert_yaxis()
    for record in records:
        times = sorted(
            e["seconds"] for e in comparison.episodes if e["strategy"] == record["strategy"] and e["success"]
        )
        curves.step(
            [0, *times], [k / record["trials"] for k in range(len(times) + 1)], where="post", label=record["strategy"]
        )
    curves.set(xlabel="seconds", ylabel="share of trials found", ylim=(0, 1.02), xlim=(0, 2 * max(seconds) or 1))
    curves.legend(frameon=False)
    for axes in bars, curves:
        axes.spines[["top", "right"]].set_visible(False)
    return figure
