"""Zip files."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo


def archive(files: Mapping[str, bytes]) -> bytes:
    """Make a zip file with no dates in it, so that the same files give the same bytes."""
    with ZipFile(content := BytesIO(), "w") as zipped:
        for name in sorted(files):
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            zipped.writestr(
                entry, files[name], ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
            )
    return content.getvalue()
