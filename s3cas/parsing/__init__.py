"""Constituency parsing of telegraphic sentences, and treebank measures (Fan et al. 2013)."""
