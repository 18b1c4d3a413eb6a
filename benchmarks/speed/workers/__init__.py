"""What runs in the timed process. The peers' environments have no s3cas.

A worker function loads what it needs and gives back `work(folder)`, which may return a count of
what it found. Only what runs under `timed` counts.
"""
