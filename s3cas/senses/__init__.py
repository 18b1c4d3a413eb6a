"""Choosing among rival concepts: the Sublanguage Semantic Schema of Patterson (2012)."""
