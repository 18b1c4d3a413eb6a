"""Disorder recognition and normalization, after Leaman, Khare & Lu (2013)."""
