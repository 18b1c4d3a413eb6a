"""The annotator contract, descriptors, the pipeline, the runner and the model store."""

import time

STARTED_AT = time.time_ns()
"""When the framework was imported, and so before any plug-in was."""
