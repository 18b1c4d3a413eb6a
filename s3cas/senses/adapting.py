"""Joining what a site's notes show with the schema that training starts from.

Counts are added. Probabilities and weights are blended, and the site's count for more the more
terms they rest on. So a few notes change little, and many take over.
"""

import numpy as np

from s3cas.framework.store import Array
from s3cas.senses.tables import Table

_EVEN_TRUST = 50_000
_EVEN_USES = 10
"""With this many uses of a term, their estimated senses weigh as much as the starting shares."""
_KEPT_SHARE = 0.2
"""The part of a starting share that stays, so that no number of uses can rule a sense out."""


def trust(unambiguous: int) -> float:
    """The weight, from 0 to 1, of tables that were learned from this many unambiguous terms."""
    return unambiguous / (unambiguous + _EVEN_TRUST)


def added(start: Table, own: Table) -> Table:
    """The sum of two tables of counts or vectors."""
    keys = np.union1d(start.keys, own.keys).astype(np.uint64)
    return Table.of(keys, (start[keys] + own[keys]).astype(own.values.dtype))


def blended(start: Table, own: Table, weight: float) -> Table:
    """The weighted mean of two tables, without the rows that come to nothing."""
    if not len(start.keys):
        return own
    keys = np.union1d(start.keys, own.keys).astype(np.uint64)
    values = start[keys] * np.float32(1 - weight)
    values += own[keys] * np.float32(weight)
    if own.values.dtype == np.int8:
        np.rint(values, out=values)
    kept = values.reshape(len(keys), -1).any(axis=1)
    return Table.of(keys[kept], values[kept].astype(own.values.dtype))


def blended_patterns(start: Table, own: Table, weight: float) -> Table:
    """As `blended`, but where only one table knows a pattern's neighbours, that one stands."""
    both = blended(start, own, weight)
    neighbours = both.keys >> np.uint64(8)
    in_start, in_own = (np.isin(neighbours, table.keys >> np.uint64(8)) for table in (start, own))
    alone = start[both.keys] + own[both.keys]
    return Table.of(both.keys, np.where(in_start & in_own, both.values[:-1], alone))


def shares(start: Table, senses: Array, probabilities: Array) -> Table:
    """Each sense's share of its term's uses, from the probabilities of rivals with these senses.

    The upper half of a sense's key is its term's form.
    """
    counts = Table.summing(senses, probabilities)
    keys = np.union1d(start.keys, counts.keys).astype(np.uint64)
    forms, before = keys >> np.uint64(32), start[keys]
    uses = Table.summing(forms, counts[keys])[forms]
    is_known = Table.summing(forms, before)[forms] > 0
    estimate = (counts[keys] + _EVEN_USES * before) / (uses + _EVEN_USES)
    moved = _KEPT_SHARE * before + (1 - _KEPT_SHARE) * estimate
    return Table.of(keys, np.where(is_known, moved, counts[keys] / (uses + 2)).astype(np.float32))
