"""A profile as one HTML page that needs no other file, no network and no script."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from s3cas.framework.store import Array
from s3cas.profiling import plots
from s3cas.profiling.analysis import Profile
from s3cas.profiling.conclusion import conclusion
from s3cas.profiling.curves import COMMONEST, COVERED
from s3cas.profiling.grammar_report import similarity_section
from s3cas.profiling.plots import Markup, table, tag

_TITLE = "Sublanguage profile"
_PALEST = 0.1
"""A schema that is this far behind the best one has no colour in the heat map."""
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def render(profile: Profile) -> str:
    style = Markup(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    links = (tag("a", title, href=f"#part{n}") for n, title in enumerate(SECTIONS, 1))
    sections = (
        tag("section", tag("h2", title), *section(profile), id=f"part{n}")
        for n, (title, section) in enumerate(SECTIONS.items(), 1)
    )
    head = tag("head", _HEAD, tag("title", _TITLE), tag("style", style))
    opening = tag("h1", _TITLE), conclusion(profile), *_overview(profile)
    body = tag("body", *opening, tag("nav", *links), *sections)
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"


def _overview(profile: Profile) -> list[Markup]:
    figures = {
        "groups": len(profile.groups),
        f"notes sampled of {sum(profile.seen):,}": f"{sum(profile.sampled):,}",
        "cluster purity": f"{profile.agreement.purity:.2f}",
        "mean F-score": f"{profile.agreement.f_score.mean():.2f}",
    }
    parts = [
        tag("div", *(tag("div", tag("b", v), k) for k, v in figures.items()), class_="figures")
    ]
    if profile.shared_notes:
        share = profile.shared_notes / sum(profile.sampled)
        parts.append(
            tag(
                "p",
                f"{share:.0%} of the sampled notes are filed under more than one group. No "
                "clustering can part those, which lowers purity and F-score.",
            )
        )
    return parts


def _clusters(profile: Profile) -> list[Markup]:
    found = profile.agreement
    leaves = [
        (
            number,
            counts.sum(),
            f"{counts.max() / counts.sum():.2f}",
            tag("div", _main_groups(profile.groups, counts)),
            tag("div", ", ".join(words)),
        )
        for number, (counts, words) in enumerate(
            zip(found.counts.T, profile.telling_words, strict=True), 1
        )
    ]
    beside = table(("Cluster", "Notes", "Purity", "Main groups", "Telling words"), leaves)
    shares = found.counts / found.counts.sum(axis=1, keepdims=True)
    numbers = [str(number) for number, *_ in leaves]
    return [
        tag(
            "p",
            "The notes are clustered by their terms and semantic types, into as many clusters as "
            "there are groups. A group that gets a cluster to itself has a vocabulary of its own. "
            "Purity is the share of a cluster's notes that come from its largest group. Branches "
            "that part further to the left were split earlier; [brackets] mark a semantic type.",
        ),
        tag("div", tag("div", plots.tree(profile.tree), beside, class_="tree"), class_="wide"),
        tag("h3", "Where each group's notes went"),
        tag("p", "Notes by group and cluster. A darker cell holds more of its group."),
        plots.heat_map(
            profile.groups,
            numbers,
            found.counts,
            shares**0.7,
            lambda n: str(n) if n else "",
            key=("none of the group", "all of it"),
        ),
    ]


def _main_groups(names: list[str], counts: Array) -> str:
    largest = np.argsort(-counts, kind="stable")[:3]
    shares = counts / counts.sum()
    return "; ".join(
        f"{names[each]} {shares[each]:.0%}"
        for each in largest
        if each == largest[0] or shares[each] >= 0.1
    )


def _curves(profile: Profile) -> list[Markup]:
    size = max(curve.occurrences for curve in profile.patterns)
    dashed = "; a dashed group has fewer" * any(curve.short for curve in profile.patterns)
    return [
        tag(
            "p",
            "The steeper a curve, the fewer semantic types or patterns make up most of what a "
            "group says, and the more restricted its language. A pattern is the types of a term "
            "and of two neighbours, with their places. Patterns are counted in a sample of "
            f"{size:,} occurrences from each group{dashed}. Their curves end where only "
            "patterns seen once are left. Point at a grey curve for its name; where there are "
            "many, the steepest and the flattest of the solid ones are coloured.",
        ),
        tag(
            "div",
            plots.curve_plot(profile.groups, profile.types, "semantic types", 10),
            plots.curve_plot(profile.groups, profile.patterns, "patterns", COMMONEST),
            class_="pair",
        ),
    ]


def _transfer(profile: Profile) -> list[Markup]:
    found = profile.transfer
    values = np.vstack((found.accuracy, found.baseline))
    behind_best = np.fmax.reduce(values) - values
    rows = [*profile.groups, "All groups together", "No schema: the commonest type"]
    return [
        tag(
            "p",
            "A schema is learned from each group (rows). In notes that no schema has seen "
            "(columns), the type of each unambiguous term is hidden, and the schema must name it "
            "from the context alone, out of the commonest types. The figures are percentages "
            "right; they are far lower than when only a term's own rivals compete. Compare within "
            "a column, where darker is better and the group's own schema is framed. More training "
            "terms help any schema: the last table gives their number.",
        ),
        plots.heat_map(
            rows,
            profile.groups,
            values,
            1 - np.minimum(behind_best / _PALEST, 1),
            lambda value: f"{100 * value:.0f}",
            key=(f"{100 * _PALEST:.0f} or more points behind", "the best of its column"),
            diagonal=True,
        ),
    ]


def _groups(profile: Profile) -> list[Markup]:
    found = profile.agreement
    columns = {
        "Group": profile.groups,
        "Notes": [f"{n:,}" for n in profile.seen],
        "Sampled": [f"{n:,}" for n in profile.sampled],
        "Precision": [f"{n:.2f}" for n in found.precision],
        "Recall": [f"{n:.2f}" for n in found.recall],
        "F-score": [f"{n:.2f}" for n in found.f_score],
        f"Types for {COVERED:.0%}": [curve.needed for curve in profile.types],
        f"Top {COMMONEST} patterns": [
            f"({curve.share():.0%})" if curve.short else f"{curve.share():.0%}"
            for curve in profile.patterns
        ],
        "Training terms": [f"{n:,}" for n in profile.transfer.trained_on],
        "Hidden terms": [f"{n:,}" for n in profile.transfer.tested_on],
    }
    return [
        tag(
            "p",
            "Precision, recall and F-score are those of the cluster that holds most of the "
            "group's notes. The share of the top patterns is in parentheses where it comes from a "
            "smaller sample.",
        ),
        tag("div", table(list(columns), list(zip(*columns.values(), strict=True))), class_="wide"),
    ]


SECTIONS: dict[str, Callable[[Profile], list[Markup]]] = {
    "Clusters": _clusters,
    "Types and patterns": _curves,
    "Each group's schema on the others": _transfer,
    "Grammar": similarity_section,
    "Groups": _groups,
}
