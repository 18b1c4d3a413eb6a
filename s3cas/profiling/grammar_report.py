"""The profile's section on part-of-speech n-grams."""

from operator import attrgetter

import numpy as np

from s3cas.profiling.analysis import Profile
from s3cas.profiling.plots import Markup, heat_map, table, tag
from s3cas.profiling.similarity import CRITICAL, FREQUENT, ORDERS, RARE, Similarity

_NAMES = {1: "Unigrams", 2: "Bigrams", 3: "Trigrams"}


def similarity_section(profile: Profile) -> list[Markup]:
    found = profile.similarity
    groups = [name for name in profile.groups if found.tokens[name]]
    if len(groups) < 2:
        return [tag("p", "The notes have no parts of speech. Add `tagger` to the pipeline.")]
    head = ["Group", "Tokens", *_NAMES.values(), "Rare trigrams", "Frequent trigrams"]
    head += ["Most alike", "Least alike", "The trigram that parts them most"]
    return [
        tag(
            "p",
            "The types of part-of-speech n-grams in a sample of each group. The fewer there are, "
            "the more uniform its grammar; compare only samples of one size. A rare type occurs "
            f"less than {RARE} times, a frequent one more than {FREQUENT:,}. Likeness is by the "
            "mean χ² of the trigrams in common.",
        ),
        tag("div", table(head, [_row(found, name, groups) for name in groups]), class_="wide"),
        tag(
            "p",
            f"Each type that two groups have in common is tested: above a χ² of {CRITICAL}, they "
            "use it at different rates. Like groups share many types, and few of them differ.",
        ),
        *(
            tag(
                "details",
                tag("summary", _NAMES[n]),
                tag("h3", "Types in common"),
                _matrix(found, groups, n, "common"),
                tag("h3", "Of those, types whose rates differ"),
                _matrix(found, groups, n, "significant"),
                open="" if n == ORDERS[-1] else None,
            )
            for n in reversed(ORDERS)
        ),
    ]


def _row(found: Similarity, name: str, groups: list[str]) -> list[object]:
    overlaps = {other: found.overlaps[name, other][3] for other in groups if other != name}
    ranked = sorted(
        overlaps, key=lambda o: overlaps[o].mean_chi_squared if overlaps[o].common else np.inf
    )
    types, top = found.types[name], overlaps[ranked[-1]].top
    counts = [
        found.tokens[name],
        *(types[n].total for n in ORDERS),
        types[3].rare,
        types[3].frequent,
    ]
    parting = f"{' '.join(top[0][0])} (χ² {top[0][1]:,.0f})" if top else "–"
    return [name, *(f"{count:,}" for count in counts), ranked[0], ranked[-1], parting]


def _matrix(found: Similarity, groups: list[str], order: int, figure: str) -> Markup:
    get = attrgetter(figure)
    values = np.array(
        [[np.nan if a == b else get(found.overlaps[a, b][order]) for b in groups] for a in groups]
    )
    low, high = np.nanmin(values), np.nanmax(values)
    shades, key = (values - low) / max(high - low, 1), (f"{low:,.0f}", f"{high:,.0f}")
    return heat_map(groups, groups, values, shades, "{:.0f}".format, key=key)
