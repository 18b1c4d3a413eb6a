"""The learned finder: it marks terms that no name matches, and vetoes matches that are none."""
