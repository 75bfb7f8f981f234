"""What a worker on another machine needs: the same reportgen, and a copy of its job's inputs."""

from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import ReportgenError
from reportgen.files.fingerprints import contents_digest, digest, input_files, reading_inputs
from reportgen.version import VERSION


def installation() -> str:
    """A digest of the version, and of the code and built-in templates, which may outrun it."""
    code, templates = (Path(str(files(name))) for name in ("reportgen", "reportgen_templates"))
    modules = {path.relative_to(code).as_posix(): path for path in sorted(code.rglob("*.py"))}
    return digest([VERSION, contents_digest(modules | {"templates": templates}, templates)])


@dataclass(frozen=True)
class Parcel:
    """A job's inputs, for a worker that shares no disk with us."""

    origins: dict[str, Path]
    """The path of each input on our side, by the key of its setting."""
    contents: dict[Path, bytes]
    """Each file, by its path within the folder in which the parcel is opened."""

    @classmethod
    def of(cls, inputs: Mapping[str, Path], out: Path) -> "Parcel":
        with reading_inputs():
            contents = {
                _copy_of(key, path) / name: file.read_bytes()
                for key, path in inputs.items()
                for name, file in input_files(key, path, out).items()
            }
        return cls(dict(inputs), contents)

    @contextmanager
    def opened(self) -> Iterator[dict[str, Path]]:
        """Yield the path of each input's copy. An error names the user's files, and not these."""
        copies = {key: _copy_of(key, path) for key, path in self.origins.items()}
        with TemporaryDirectory(prefix="reportgen-") as folder, chdir(folder):
            if "templates" in copies:
                copies["templates"].mkdir(parents=True, exist_ok=True)
            for path, content in self.contents.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            try:
                yield copies
            except ReportgenError as error:
                message = str(error)
                for key, copy in copies.items():
                    message = message.replace(str(copy), str(self.origins[key]))
                raise ReportgenError(message) from error


def _copy_of(key: str, path: Path) -> Path:
    """A copy keeps the name of its file, which the report gives."""
    return Path(f"copy-of-{key}", path.name if path.name != ".." else "")
