"""The figure's panels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MultipleLocator

from ..labels import Span
from ..output import printable
from ..types import FRAMES_PER_SECOND, RATE_HZ, Label, Segment
from .analysis import Analysis, Envelope, Floats

# Told apart with any common kind of colour blindness, and in grey.
COLOURS = {Label.SPEECH: "#0072b2", Label.MUSIC: "#e69f00", Label.SILENCE: "#d9d9d9"}

_WIDTH_INCHES = 13
_SPECTRUM_INCHES, _CURVE_INCHES, _STRIP_INCHES, _MARGIN_INCHES = 2.4, 1.0, 0.32, 1.0
_SPECTRUM_RANGE_OCTAVES = 9  # of magnitude: 54 dB
_MAX_TICKS = 12
_TICK_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)


def draw(
    title: str, names: Sequence[str], analyses: Sequence[Analysis], truth: Iterable[Span] | None
) -> Figure:
    spectrum, *features = analyses[0].outputs
    seconds = (spectrum.edges + analyses[0].frames.start) / FRAMES_PER_SECOND
    strips: list[tuple[str, Iterable[Span | Segment]]] = [] if truth is None else [("truth", truth)]
    strips += [(name, analysis.segments) for name, analysis in zip(names, analyses, strict=True)]
    heights = [_SPECTRUM_INCHES, *[_STRIP_INCHES] * len(strips)]
    heights += [_CURVE_INCHES] * (len(analyses) + len(features))
    size = (_WIDTH_INCHES, sum(heights) + _MARGIN_INCHES + 0.1 * len(heights))
    figure = Figure(size, dpi=130, layout="constrained")
    panels = iter(figure.subplots(len(heights), sharex=True, height_ratios=heights))

    _spectrogram(top := next(panels), seconds, spectrum)
    for name, spans in strips:
        _strip(_named(next(panels), name), seconds, spans)
    for name, analysis in zip(names, analyses, strict=True):
        _score(_named(next(panels), f"{name}\nscore"), seconds, analysis.score)
    for feature in features:
        _feature(_named(next(panels), feature.column.name), seconds, feature)
    _time_axis(figure.axes[-1], seconds[0], seconds[-1])
    top.set_title(_plain(title, 90), loc="left", parse_math=False, usetex=False)
    top.legend(
        handles=[Patch(color=colour, label=str(label)) for label, colour in COLOURS.items()],
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(COLOURS),
        frameon=False,
        borderaxespad=0,
    )
    figure.align_ylabels()
    return figure


def _plain(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else f"…{text[1 - most :]}"


def _named(axes: Axes, name: str) -> Axes:
    lines = "\n".join(_plain(line, 24) for line in name.rsplit("\n", 1))
    axes.set_ylabel(lines, rotation=0, ha="right", va="center", parse_math=False, usetex=False)
    return axes


def _image(axes: Axes, seconds: Floats, rows: Floats, top: float, low: float, high: float) -> None:
    end = seconds[0] + (seconds[1] - seconds[0]) * len(rows)  # the last point may be a short one
    extent = (seconds[0], end, 0, top)
    axes.imshow(rows.T, "magma", aspect="auto", origin="lower", extent=extent, vmin=low, vmax=high)


def _spectrogram(axes: Axes, seconds: Floats, spectrum: Envelope) -> None:
    log2_magnitudes = spectrum.values()[0]
    high = max(float(np.percentile(log2_magnitudes, 99.8)), _SPECTRUM_RANGE_OCTAVES)
    _image(axes, seconds, log2_magnitudes, RATE_HZ / 2000, high - _SPECTRUM_RANGE_OCTAVES, high)
    _named(axes, "kHz").set_yticks(range(RATE_HZ // 2000 + 1))


def label_shares(seconds: Floats, spans: Iterable[Span | Segment]) -> dict[Label, Floats]:
    """How much of each interval between `seconds` has each label."""
    spans = list(spans)
    shares = {}
    for label in COLOURS:
        times = np.array([(0, 0), *sorted(span[:2] for span in spans if span.label == label)])
        times = times.clip(max=seconds[-1]).ravel()
        within = np.diff(times, prepend=0) * (np.arange(len(times)) % 2)
        shares[label] = np.diff(np.interp(seconds, times, np.cumsum(within))) / np.diff(seconds)
    return shares


def _strip(axes: Axes, seconds: Floats, spans: Iterable[Span | Segment]) -> None:
    """Labels that share a point are stacked, so a long plot hides no class behind another."""
    below = np.zeros(len(seconds) - 1)
    for label, share in label_shares(seconds, spans).items():
        _band(axes, seconds, below, below + share, COLOURS[label])
        below += share
    axes.set(ylim=(0, 1), yticks=[])


def _band(
    axes: Axes, seconds: Floats, low: Floats, high: Floats, colour: str, alpha: float = 1.0
) -> None:
    low, high = (np.append(values, values.ravel()[-1]) for values in (low, high))
    axes.fill_between(seconds, low, high, step="post", color=colour, alpha=alpha, linewidth=0)


def _score(axes: Axes, seconds: Floats, score: Envelope) -> None:
    means, lows, highs = score.values()
    zero = np.zeros(len(means))
    for label, side, extremes in (
        (Label.SPEECH, np.maximum, highs),
        (Label.MUSIC, np.minimum, lows),
    ):
        _band(axes, seconds, zero, side(extremes, 0), COLOURS[label], alpha=0.25)
        _band(axes, seconds, zero, side(means, 0), COLOURS[label])
    axes.axhline(0, color="black", linewidth=0.6)


def _feature(axes: Axes, seconds: Floats, feature: Envelope) -> None:
    means, lows, highs = feature.values()
    if feature.column.shape:
        low, high = np.percentile(means, [1, 99])
        _image(axes, seconds, means, means.shape[1], low, high)
    else:
        _band(axes, seconds, lows, highs, "black", alpha=0.15)
        axes.plot(seconds, np.append(means, means[-1]), "k", drawstyle="steps-post", linewidth=0.7)


def _time_axis(axes: Axes, start: float, end: float) -> None:
    least = (end - start) / _MAX_TICKS
    step = next((step for step in _TICK_SECONDS if step >= least), math.ceil(least / 3600) * 3600)
    places = 0 if step >= 1 else 2

    def clock(time: float, _: float) -> str:
        if end <= 60:
            return f"{round(time, 2):g}"
        minutes, seconds = divmod(round(time, places), 60)
        head = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if end > 3600 else f"{minutes:.0f}"
        return f"{head}:{seconds:0{5 if places else 2}.{places}f}"

    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.xaxis.set_major_formatter(clock)
    unit = "s" if end <= 60 else "h:mm:ss" if end > 3600 else "m:ss"
    axes.set(xlim=(start, end), xlabel=f"time ({unit})")
