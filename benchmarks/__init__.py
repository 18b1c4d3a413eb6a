"""The scripts behind docs/figures.md."""
