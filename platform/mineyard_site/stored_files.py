"""The home's stored files."""

import os
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from mineyard._util import saving


class SyncedStorage(FileSystemStorage):
    """Puts a file on the disk before the row that names it is committed, so no power cut can part them."""

    def _save(self, name: str, content: "File[Any]") -> str:
        try:
            name = str(super()._save(name, content))  # type: ignore[misc]
            with self.open(name) as file:
                os.fsync(file.fileno())
        except OSError as error:
            if error.errno in saving.NO_SPACE:
                self.delete(name)
            raise
        # Any folder on the way may be new, the storage's own too.
        root = Path(self.location)
        for folder in (*(root / inner for inner in Path(name).parents), root.parent):
            saving.sync_folder(folder)
        return name
