"""Cohorts: which patients meet a query, and the mentions that show it."""

SHOWN = 500
"""How many patients the page lists by default."""
