"""Some shared file systems, such as Lustre and some NFS, have no locks."""

import sys
import tempfile
from pathlib import Path


def can_lock(folder: Path) -> bool:
    """Whether a file can be made in the folder, and locked."""
    try:
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".") as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # as SQLite does
                fcntl.lockf(file, fcntl.LOCK_UN)
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # as filelock does
    except OSError:
        return False
    return True
