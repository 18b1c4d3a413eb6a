"""HTML and SVG pieces. Every text passes through `tag`, which escapes it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from s3cas.framework.store import Array
from s3cas.profiling.clustering import Cluster
from s3cas.profiling.curves import COVERED, Curve

ROW = 40
"""The height of a leaf of the tree, and of the table row beside it."""
_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _TOP, _RIGHT = 560, 340, 48, 44, 10, 24
_POINTS = 120
_COLOURS, _DASHES = ("#0072b2", "#009e73", "#d55e00"), (None, "6 3", "2 3")


class Markup(str):
    """Text that is escaped already."""


def tag(name: str, *content: object, **attributes: object) -> Markup:
    """An element. `class_` and `text_anchor` give `class` and `text-anchor`."""
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    inner = "".join(each if isinstance(each, Markup) else escape(str(each)) for each in content)
    return Markup(f"<{name}{written}>{inner}</{name}>")


def table(head: Sequence[object], rows: Sequence[Sequence[object]], kind: str = "") -> Markup:
    """An HTML table, in which the first cell of each row is that row's heading."""
    body = (tag("tr", tag("th", first), *(tag("td", c) for c in rest)) for first, *rest in rows)
    heading = tag("thead", tag("tr", *(tag("th", each) for each in head)))
    return tag("table", heading, tag("tbody", *body), class_=kind or None)


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    values: Array,
    shades: Array,
    shown: Callable[[float], str],
    *,
    key: tuple[str, str],
    diagonal: bool = False,
) -> Markup:
    """A table of values, with cells coloured by `shades` from 0 to 1.

    `key` says what those two ends mean. With `diagonal`, a group's cell with itself is framed.
    """
    upright = max(map(len, columns)) > 3
    head = [tag("th", tag("span", c, class_="upright" if upright else None)) for c in columns]
    body = []
    for row, name in enumerate(rows):
        cells = []
        for column, other in enumerate(columns):
            known = not np.isnan(values[row, column])
            text, shade = (shown(values[row, column]), shades[row, column]) if known else ("–", 0)
            cells.append(
                tag(
                    "td",
                    text,
                    title=f"{name} / {other}",
                    style=_background(shade),
                    class_="own" if diagonal and row == column else None,
                )
            )
        body.append(tag("tr", tag("th", name), *cells))
    heading = tag("thead", tag("tr", tag("th"), *head))
    grid = tag("table", heading, tag("tbody", *body), class_="heat")
    swatches = (tag("i", style=_background(step / 4)) for step in range(5))
    scale = tag("p", f"{key[0]} ", *swatches, f" {key[1]}", class_="scale")
    return tag("div", scale, tag("div", grid, class_="map", tabindex=0))


def _background(shade: float) -> str:
    """From white to a blue on which dark figures are still easy to read."""
    return f"background:hsl(208 85% {100 - 34 * shade:.0f}%)"


def tree(root: Cluster, width: int = 170) -> Markup:
    """Draw the tree of clusters, with earlier splits further left and each leaf one ROW high."""
    leaves = {leaf: place for place, leaf in enumerate(root.leaves())}
    lines = []

    def draw(cluster: Cluster) -> tuple[float, float]:
        if not cluster.children:
            return width, (leaves[cluster] + 0.5) * ROW
        (x1, y1), (x2, y2) = map(draw, cluster.children)
        x = 2 + (cluster.step - 1) / len(leaves) * (width - 8)
        lines.append(f"M{x1:.1f} {y1:.1f}H{x:.1f}V{y2:.1f}H{x2:.1f}")
        return x, (y1 + y2) / 2

    draw(root)
    path = tag("path", d="".join(lines), class_="branch")
    size = {"width": width, "height": len(leaves) * ROW}
    return tag("svg", tag("title", "The cluster tree"), path, role="img", **size)


@dataclass
class _Axes:
    """The axes of a plot, with counts across and shares upwards."""

    ticks: list[int]
    lowest: float = 0

    def x(self, count: float) -> str:
        return f"{_LEFT + count / self.ticks[-1] * (_WIDTH - _LEFT - _RIGHT):.1f}"

    def y(self, share: float) -> str:
        return f"{_TOP + (1 - share) / (1 - self.lowest) * (_HEIGHT - _TOP - _BOTTOM):.1f}"

    def points(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(count)},{self.y(share)}" for count, share in points)

    def draw(
        self, shares: Iterable[float], label: str, marked: float | None = None
    ) -> list[Markup]:
        x, y, last, parts = self.x, self.y, self.ticks[-1], []
        for share in shares:
            rule = "mark" if share == marked else "grid"
            parts.append(tag("path", d=f"M{x(0)} {y(share)}H{x(last)}", class_=rule))
            parts.append(
                tag("text", f"{share:.0%}", x=_LEFT - 6, y=y(share), dy=4, text_anchor="end")
            )
        base = y(self.lowest)
        parts += [
            tag("text", f"{t:,}", x=x(t), y=base, dy=17, text_anchor="middle") for t in self.ticks
        ]
        return [*parts, tag("text", label, x=x(last / 2), y=_HEIGHT - 6, text_anchor="middle")]


def line_plot(title: str, label: str, lines: Mapping[str, Sequence[tuple[int, float]]]) -> Markup:
    """Named lines of (count, share), as an SVG file of its own. Colours repeat after three, and
    each further three get another dash."""
    points = [point for line in lines.values() for point in line]
    span = max(1, math.ceil(100 * (1 - min(share for _, share in points))))
    percents = _ticks(span)
    axes = _Axes(_ticks(max(count for count, _ in points)), 1 - min(percents[-1], 100) / 100)
    parts = axes.draw([1 - percent / 100 for percent in percents if percent <= 100], label)
    for n, (name, line) in enumerate(lines.items()):
        colour, dashes = _COLOURS[n % 3], _DASHES[n // 3 % 3]
        pen = {"fill": "none", "stroke": colour, "stroke_width": 2, "stroke_dasharray": dashes}
        parts.append(tag("polyline", tag("title", name), points=axes.points(line), **pen))
        parts += [tag("circle", cx=axes.x(c), cy=axes.y(s), r=2.5, fill=colour) for c, s in line]
        left, top = _LEFT + n % 3 * 165, _HEIGHT + 16 + n // 3 * 18
        parts.append(tag("path", d=f"M{left} {top}h22", **pen))
        parts.append(tag("text", name, x=left + 27, y=top, dy=4))
    height = _HEIGHT + 48 + (len(lines) + 2) // 3 * 18
    return tag(
        "svg",
        tag("title", title),
        tag("style", "text { font: 12px sans-serif; fill: #4a5866 } .grid { stroke: #e6ebf0 }"),
        tag("rect", y=-30, width=_WIDTH, height=height, fill="#fff"),
        tag("text", title, x=_LEFT, y=-10),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 -30 {_WIDTH} {height}",
        role="img",
    )


def curve_plot(names: Sequence[str], curves: Sequence[Curve], unit: str, at: int) -> Markup:
    """Draw all the curves, and name the steepest and the flattest, or all if they are few.

    Steepness is judged by the share of the commonest `at` items.
    """
    drawn = [place for place, curve in enumerate(curves) if len(curve.shares)]
    if not drawn:
        return tag("p", f"The notes hold too few {unit} for a curve.")
    ranked = sorted(drawn, key=lambda place: -curves[place].share(at))
    full = [place for place in ranked if not curves[place].short] or ranked
    named = drawn if len(ranked) <= 6 else list(dict.fromkeys((full[0], full[-1])))
    axes = _Axes(_ticks(max(len(curves[place].shares) for place in drawn)))
    parts = [tag("title", f"Cumulative frequency of {unit}")]
    parts += axes.draw(
        (0, 0.25, 0.5, 0.75, COVERED, 1), f"{unit.capitalize()}, commonest first", COVERED
    )
    for place in sorted(drawn, key=named.__contains__):
        shares = curves[place].shares
        counts = np.unique(np.geomspace(1, len(shares), _POINTS).round().astype(int))
        points = axes.points([(0, 0), *((n, shares[n - 1]) for n in counts)])
        kind = "curve" + " short" * curves[place].short
        kind += f" named c{named.index(place)}" if place in named else ""
        parts.append(tag("polyline", tag("title", names[place]), points=points, class_=kind))
    legend = (tag("span", names[place], class_=f"key c{n}") for n, place in enumerate(named))
    others = [tag("span", "the others", class_="key")] * (len(named) < len(drawn))
    picture = tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img")
    return tag("figure", picture, tag("figcaption", *legend, *others))


def _ticks(highest: int) -> list[int]:
    """Round numbers from 0 to at least `highest`."""
    power = 10 ** max(int(math.log10(highest)) - 1, 0)
    step = next(n * power for n in (1, 2, 5, 10, 20) if n * power * 7 >= highest)
    return list(range(0, highest + step, step))
