"""The opening of the profile: which groups gain from a schema of their own."""

from s3cas.framework.errors import plural
from s3cas.profiling.analysis import Profile
from s3cas.profiling.gains import ERROR_RATE, GAINS, TOO_FEW, Gain
from s3cas.profiling.plots import Markup, table, tag

_HEAD = ("Group", "Held-out notes", "One schema", "With its own", "Gain", "p", "Verdict")


def headline(profile: Profile) -> str:
    """The conclusion in one sentence."""
    verdicts = [gain.verdict for gain in profile.gains]
    if gaining := verdicts.count(GAINS):
        verb = (
            "gains from a schema of its own" if gaining == 1 else "gain from a schema of their own"
        )
        return f"{gaining} of {len(verdicts)} groups {verb}"
    if set(verdicts) == {TOO_FEW}:
        return "There are too few notes to tell whether any group gains from a schema of its own"
    return "No group gains from a schema of its own, beyond chance"


def conclusion(profile: Profile) -> Markup:
    """The headline, the groups that gain, what to do, and what could not be judged."""
    ranked = sorted(zip(profile.groups, profile.gains, strict=True), key=lambda g: -g[1].points)
    gaining = [_row(name, gain) for name, gain in ranked if gain.verdict == GAINS]
    others = [_row(name, gain) for name, gain in ranked if gain.verdict != GAINS]
    parts = [tag("h2", headline(profile))]
    if gaining:
        advice = tag("p", "Train with ", tag("code", "s3cas train schema --by-type"), ".")
        parts += [advice, tag("div", table(_HEAD, gaining), class_="wide")]
    parts.append(
        tag(
            "p",
            "In held-out notes the types of unambiguous terms are hidden, and a schema names them "
            "from the context. A group gains if adding its own tables to the one schema for all "
            f"gets more of them right, with p at most {ERROR_RATE} after correcting for the number "
            "of groups. The gain is in percentage points on this task, which is harder than "
            "choosing among a term's rivals. It holds for a sample of this size: own tables weigh "
            "more and help more as they learn from more notes, so a larger --sample may show more.",
        )
    )
    if too_few := [name for name, gain in ranked if gain.verdict == TOO_FEW]:
        parts.append(
            tag("p", tag("b", "Too few notes to tell: "), f"{', '.join(sorted(too_few))}.")
        )
    if profile.left_out:
        listed = ", ".join(f"{name} ({plural(n, 'note')})" for name, n in profile.left_out.items())
        parts.append(
            tag("p", tag("b", "Left out for having too few different notes: "), f"{listed}.")
        )
    if others:
        summary = tag("summary", "The other groups" if gaining else "Each group's figures")
        parts.append(tag("details", summary, tag("div", table(_HEAD, others), class_="wide")))
    return tag("section", *parts, id="conclusion")


def _row(name: str, gain: Gain) -> tuple[object, ...]:
    if gain.own is None:
        return name, gain.notes, "–", "–", "–", "–", gain.verdict
    p_value = f"{gain.p_value:.3f}" if gain.p_value >= 0.001 else "<0.001"
    accuracies = f"{gain.shared:.1%}", f"{gain.own:.1%}"
    return name, gain.notes, *accuracies, f"{gain.points:+.1f}", p_value, gain.verdict
