"""The status of a mention that lies within a longer one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress, count
from operator import not_

from s3cas.assertion import natures as n
from s3cas.assertion.model import Assessed
from s3cas.framework.annotations.layers import Layer, pick
from s3cas.framework.annotations.mentions import ALLERGY, PRESENT

_OF_ALLERGY = re.compile(r"(?i)allerg|intoleran|hypersensitiv|unverträglich")


def inherit(mentions: Layer, text: str, natures: Sequence[n.Nature], result: Assessed) -> None:
    """Give each nested mention the verdict of the mention around it, where that makes sense.

    The drug in `penicillin allergy` is an allergy, and the hernia of a planned or declined
    `hernia repair` is not made unreal by that.
    """
    verdicts, confidences, _ = result
    (begins, ends), nested = mentions.offsets(), mentions["nested"]
    outers = list(compress(count(), map(not_, nested)))
    outer_begins, furthest = pick(begins, outers), list(accumulate(pick(ends, outers), max))
    for number in compress(count(), nested):
        last = bisect_right(outer_begins, begins[number]) - 1
        if last < 0 or furthest[last] < ends[number]:
            continue
        outer = outers[bisect_left(furthest, furthest[last])]
        verdict, sort = verdicts[outer], natures[number].sort
        is_undone = verdict.conditional or verdict.negated
        if sort == n.DRUG and verdict.status == PRESENT:
            if found := _OF_ALLERGY.search(text, begins[outer], ends[outer]):
                verdict = verdict._replace(status=ALLERGY, conditional=True, cue=found[0])
        elif sort == n.DISEASE and natures[outer].sort == n.PROCEDURE and is_undone:
            continue
        verdicts[number], confidences[number] = verdict, confidences[outer]
