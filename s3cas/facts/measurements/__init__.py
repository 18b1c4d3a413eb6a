"""Tying the values in a note to the tests that they belong to."""
