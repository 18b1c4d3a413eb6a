"""`s3cas profile`: how a site's groups of notes differ, and whether each needs its own schema."""
