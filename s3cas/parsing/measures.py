"""What `s3cas treebank` tells of treebanks: agreement, constituents and restoring rules."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from s3cas.framework.annotations.trees import OUTER_LABELS, Tree
from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_text, suffix
from s3cas.framework.formats.brackets import read_trees
from s3cas.framework.running.corpus import read
from s3cas.framework.running.runner import Summary
from s3cas.parsing import evalb
from s3cas.parsing.spans import simplified
from s3cas.parsing.treebank import read_treebank

SIGNIFICANT = 0.05


def compare_trees(
    gold: str | Path,
    test: str | Path,
    parameters: str | Path | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """evalb's figures for two files with the same sentences. Their F1 is their agreement.

    Trees are paired in order. If one file has fewer they are paired by line, as evalb pairs them,
    where an empty line is a sentence that was skipped.
    """
    rules = evalb.Parameters.read(parameters)
    (ours, our_lines), (theirs, their_lines) = (_trees(Path(p), encoding) for p in (gold, test))
    if len(ours) != len(theirs):
        if len(ours) < len(theirs) or not their_lines or not theirs.keys() <= ours.keys():
            raise S3casError(
                f"{gold} has {len(ours):,} trees and {test} has {len(theirs):,}. They need the "
                "same sentences in the same order, with an empty line for one that is skipped"
            )
        if our_lines != their_lines:
            raise S3casError(f"{test} has fewer trees than {gold}, and not as many lines")
        theirs = {line: theirs.get(line, Tree()) for line in ours}
    return evalb.score(zip(ours.values(), theirs.values(), strict=True), rules)


def constituent_distribution(trees: Iterable[Tree], others: Iterable[Tree] = ()) -> dict[str, Any]:
    """Each label's share of the phrases (Table 2), and Fisher's exact test against the others."""
    from scipy.stats import fisher_exact

    ours, theirs = _labels(trees), _labels(others)
    rows = []
    for label in sorted({*ours, *theirs}, key=lambda each: (-ours[each], -theirs[each], each)):
        row = {"label": label, "count": ours[label], "share": ours[label] / max(ours.total(), 1)}
        if theirs:
            table = [[each[label], each.total() - each[label]] for each in (ours, theirs)]
            p = float(fisher_exact(table).pvalue)
            row |= {"other_count": theirs[label], "other_share": theirs[label] / theirs.total()}
            row |= {"p": p, "significant": p < SIGNIFICANT}
        rows.append(row)
    return {"constituents": ours.total(), "other_constituents": theirs.total(), "labels": rows}


def restoring_rules(trees: Iterable[Tree]) -> list[dict[str, Any]]:
    """The grammar rules that have a missing word, the most frequent first (Table 3)."""
    rules = Counter(
        f"{phrase.label} -> {' '.join(child.label for child in phrase.children)}"
        for tree in trees
        for phrase in simplified(tree).nodes()
        if any(map(phrase.restores, phrase.children))
    )
    ranked = sorted(rules, key=lambda rule: (-rules[rule], rule))
    return [{"rule": rule, "count": rules[rule]} for rule in ranked]


def _labels(trees: Iterable[Tree]) -> Counter[str]:
    """Count the phrases by label.

    One that holds only a trace is left out, so that treebanks with and without traces compare.
    """
    nodes = (node for tree in trees for node in simplified(tree).nodes())
    return Counter(n.label for n in nodes if n.word is None and n.label not in OUTER_LABELS)


def _trees(path: Path, encoding: str | None) -> tuple[dict[int, Tree], int]:
    """A file's trees by line, and its number of lines. XMI and folders have no lines."""
    if path.is_dir() or suffix(path) in (".xmi", ".xml"):
        summary = Summary()
        trees = dict(enumerate(read_treebank(read(path, encoding=encoding), summary)))
        if summary.failures:
            raise S3casError(f"not all of {path} can be read, so its trees cannot be paired")
        return trees, 0
    with open_text(path, encoding) as stream:
        lines = stream.readlines()
    trees = {}
    for line, tree in read_trees(lines):
        if isinstance(tree, S3casError):
            raise S3casError(f"{path}, line {line}: {tree}")
        if tree and line in trees:  # To evalb, a line is one sentence.
            if trees[line].label != evalb.SIDE_BY_SIDE:
                trees[line] = Tree(evalb.SIDE_BY_SIDE, [trees[line]])
            trees[line].children.append(tree)
        elif tree:
            trees[line] = tree
    if not trees:
        raise S3casError(f"no trees in {path}")
    return trees, len(lines)
