"""The manifest of an output folder, which says what reportgen wrote there, and from what."""

import hashlib
import json
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import BaseModel, field_validator

from reportgen.errors import ReportgenError

MANIFEST = ".reportgen.json"
SCHEMA = 2


class Output(BaseModel, frozen=True):
    """Files that belong together, such as the formats of one report or one student's papers."""

    fingerprint: str = ""
    """A digest of what the files were made from. It is empty where that is not known."""
    files: dict[str, str] = {}
    """The checksum of each file, by its path within the folder."""
    headline: dict[str, Any] | None = None
    """What a batch's index says of a report."""

    @field_validator("files")
    @classmethod
    def _only_within_the_folder(cls, files: dict[str, str]) -> dict[str, str]:
        # A Windows path splits at both kinds of slash, so this holds on every system.
        paths = {name: PureWindowsPath(name) for name in sorted(files)}
        return {name: files[name] for name, p in paths.items() if not (p.anchor or ".." in p.parts)}


def read_manifest(folder: Path) -> dict[str, Output]:
    """The folder's outputs, by key. A manifest that is missing or damaged lists none."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        schema = stored.get("schema", 1)
        if schema > SCHEMA:
            raise ReportgenError(
                f"{folder} was written by a later release of reportgen.\n"
                "Upgrade, or choose another folder with -o."
            )
        if schema == 1:
            # Only batches had a manifest, and it described either the index or one job's report.
            is_index = stored["headline"] is None and "index.html" in stored["files"]
            stored = {"outputs": {"index" if is_index else "report": stored}}
        return {key: Output.model_validate(output) for key, output in stored["outputs"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def manifest_json(outputs: dict[str, Output]) -> bytes:
    listed = {key: outputs[key].model_dump(exclude_none=True) for key in sorted(outputs)}
    return json.dumps({"schema": SCHEMA, "outputs": listed}, indent=1).encode()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
