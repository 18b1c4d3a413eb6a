"""MetaMap's output formats, and fitting what they hold to a note."""
