"""The journal: the file that marks an output folder while a run is writing to it.

Its lock keeps a second run out, and the ledger keeps its table there. It is removed when the run
reaches its end, so one that is found was left by a run that was cut short.
"""

import os
from pathlib import Path

from s3cas.framework.running.database import Database


class Journal(Database):
    """Opening it removes the half-written files of the run that left it."""

    def __init__(self, path: Path) -> None:
        self.is_new = not path.exists()
        """False if a run that was cut short has left it."""
        super().__init__(path, "CREATE TABLE IF NOT EXISTS processes (id);")
        for (process,) in self.execute("SELECT id FROM processes").fetchall():
            for partial in path.parent.rglob(f".*.{int(process)}.partial"):
                partial.unlink(missing_ok=True)
        self.execute("DELETE FROM processes")
        self.execute("INSERT INTO processes VALUES (?)", os.getpid())
