"""What follows from the types that annotators declare: order, needs, and what goes stale."""

from collections.abc import Collection, Iterable, Sequence

from s3cas.framework.errors import S3casError
from s3cas.framework.plugins import plugin, registered
from s3cas.framework.typesystem import full_name


def written(annotators: Iterable[str]) -> set[str]:
    """The types, and `Type:feature`s, that these annotators write."""
    return {full_name(item) for name in annotators for item in plugin("annotator", name).writes}


def alternatives(need: str) -> set[str]:
    return set(map(full_name, need.split("|")))


def outside_needs(annotators: Sequence[str]) -> dict[str, str]:
    """What the input must bring, with the annotator that needs it. A wrong order is refused."""
    needs: dict[str, str] = {}
    for place, name in enumerate(annotators):
        for need in plugin("annotator", name).reads:
            if alternatives(need) & written(annotators[:place]):
                continue
            for later in annotators[place + 1 :]:
                if alternatives(need) & written([later]):
                    raise S3casError(f"'{name}' needs {need}, so it must come after '{later}'")
            needs.setdefault(need, name)
    return needs


def unmet(need: str, annotator: str) -> S3casError:
    makers = [name for name in registered("annotator") if alternatives(need) & written([name])]
    if annotator in makers:
        return S3casError(f"'{annotator}' drops the {need} that it reads; take it out of `writes`")
    remedy = f"; put {' or '.join(map(repr, makers))} before it" if makers else ""
    return S3casError(
        f"'{annotator}' needs {need}, which neither the input nor an earlier annotator "
        f"provides{remedy}"
    )


def outdated(rerun: Collection[str], earlier: Iterable[str]) -> list[str]:
    """Those of the `earlier` annotators whose results are replaced, or rest on replaced ones."""
    stale: list[str] = []
    remaining = list(earlier)
    while True:
        changed = written([*rerun, *stale])
        found = [name for name in remaining if _touched(name) & changed]
        if not found:
            return stale
        stale += found
        remaining = [name for name in remaining if name not in found]


def _touched(name: str) -> set[str]:
    annotator = plugin("annotator", name)
    needs = (*annotator.reads, *annotator.uses)
    return written([name]).union(*map(alternatives, needs))
