"""Build every example into one static gallery.

    python examples/gallery.py out/gallery

Each folder beside this file that holds a report.toml, a handout.toml or a batch.toml is an
example. The first line of that config, a comment, describes it. This needs the `gallery` extra.
"""

import html
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
import pypdfium2
import weasyprint
from jinja2 import Environment, StrictUndefined

HERE = Path(__file__).parent
THUMBNAIL_WIDTH = 640
TITLE = re.findall(b"<title>.*</title>", (HERE / "gallery.html").read_bytes())[0]
COPIED = ("*.toml", "*.csv", "*.py")


@dataclass(frozen=True)
class Kind:
    heading: str
    arguments: Callable[[Path], list[object]]
    """Those of reportgen, for a config."""
    links: dict[str, str]
    """A pattern for each label. The first is the example's main page."""
    cover: str
    """The file whose first page is the thumbnail."""


KINDS = {
    "report.toml": Kind(
        "Report",
        lambda config: ["report", config],
        {"HTML": "report.html", "PDF": "report.pdf", "JSON": "report.json"},
        "report.pdf",
    ),
    "batch.toml": Kind(
        "Batch",
        lambda config: ["batch", *sorted(config.parent.glob("*.csv")), "--config", config, "-q"],
        {"HTML": "index.html", "One PDF": "*/report.pdf", "CSV": "summary.csv"},
        "index.html",
    ),
    "handout.toml": Kind(
        "Handout",
        lambda config: ["handout", config],
        {"HTML": "practice.html", "PDF": "sheet.pdf", "Worked key": "key.pdf"},
        "sheet.pdf",
    ),
}


@dataclass(frozen=True)
class Card:
    name: str
    heading: str
    title: str
    description: str
    links: dict[str, str]
    """Paths from the gallery's own folder, by label."""


def build(config: Path, out: Path) -> Card:
    kind, folder = KINDS[config.name], out / config.parent.name
    command = [sys.executable, "-m", "reportgen", *kind.arguments(config), "-o", folder]
    if subprocess.run(list(map(str, command))).returncode:
        raise click.ClickException(f"The example {config} failed.")
    links = {label: min(folder.glob(pattern)) for label, pattern in kind.links.items()}
    links["Config"] = copy_sources(config, folder / "source")
    save_thumbnail(folder / kind.cover, folder / "thumbnail.webp")
    return Card(
        folder.name,
        kind.heading,
        title_of(links["HTML"]),
        description_of(config),
        {label: path.relative_to(out).as_posix() for label, path in links.items()},
    )


def copy_sources(config: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    for pattern in COPIED:
        for source in config.parent.glob(pattern):
            shutil.copyfile(source, folder / source.name)
    return folder / config.name


def save_thumbnail(cover: Path, thumbnail: Path) -> None:
    pdf = cover.read_bytes() if cover.suffix == ".pdf" else weasyprint.HTML(cover).write_pdf()
    page = pypdfium2.PdfDocument(pdf)[0]
    page.render(scale=THUMBNAIL_WIDTH / page.get_width()).to_pil().save(thumbnail, quality=85)


def title_of(page: Path) -> str:
    return html.unescape(re.findall("<title>(.*?)</title>", page.read_text(encoding="utf-8"))[0])


def description_of(config: Path) -> str:
    first = config.read_text(encoding="utf-8").partition("\n")[0]
    return first.removeprefix("#").strip() if first.startswith("#") else ""


@click.command(help=__doc__)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.argument(
    "examples", default=HERE, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def main(out: Path, examples: Path) -> None:
    configs = [config for name in KINDS for config in sorted(examples.glob(f"*/{name}"))]
    if not configs:
        raise click.ClickException(f"No folder of {examples} has a {' or '.join(KINDS)}.")
    index = out / "index.html"
    if index.exists() and TITLE not in index.read_bytes():
        raise click.ClickException(f"{index} is not a gallery, and would be overwritten.")
    cards = [build(config, out) for config in configs]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string((HERE / "gallery.html").read_text(encoding="utf-8"))
    index.write_text(template.render(cards=cards), encoding="utf-8")
    click.echo(f"Wrote {index}")


if __name__ == "__main__":
    main()
