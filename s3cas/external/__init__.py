"""Candidates that another tool has found: MetaMap, MetaMapLite and cTAKES."""
