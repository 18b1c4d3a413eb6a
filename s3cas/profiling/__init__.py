"""`s3cas profile`. It joins `sublanguage` and `senses`, which do not import one another."""
