"""reportgen report"""

import gc
from pathlib import Path

import click

from reportgen.cli.options import (
    FILE,
    family_option,
    force_option,
    format_option,
    group_option,
    out_option,
    resample_option,
    sheet_option,
    term_options,
    time_option,
)


@click.command()
@click.argument("source", metavar="DATA|CONFIG.toml", type=FILE)
@click.option("-y", "--response", metavar="NAME", help="The column to explain.")
@out_option
@format_option
@sheet_option
@click.option("--test", type=FILE, help="Rows to test each method's model on.")
@click.option("--holdout", type=float, metavar="SHARE", help="Keep this share of rows for testing.")
@click.option("--predict", type=FILE, help="New rows to predict, into predictions.csv.")
@family_option
@term_options
@group_option
@time_option
@resample_option
@force_option
def report(source: Path, out: Path, formats: str | None, force: bool, **options: object) -> None:
    """Write a variable-selection report for a data file or a config.

    Options override the config, but --include, --exclude and --categorical add to its lists.
    DATA may be - for standard input.

    \b
    Examples:
      reportgen report farms.csv -y yield
      reportgen report farms.xlsx -y "log(yield)" -f html -o farms
      reportgen report farms.csv -y yield --include rain --exclude slope,area --choose aic
      reportgen report farms.toml --predict next-year.csv
    """
    from reportgen.render.formats import checked_formats, format_names
    from reportgen.render.pdf.process import pdf_process

    # One report makes too little garbage to be worth a tenth of its time.
    gc.set_threshold(10_000_000)
    click.get_current_context().with_resource(pdf_process("pdf" in format_names(formats)))
    from reportgen.api.analyze import analyze_with, load_settings
    from reportgen.api.report import write_report
    from reportgen.files.folder import claim, report_files

    names = checked_formats(formats)
    settings = load_settings(source, **{k: v for k, v in options.items() if v is not None})
    inputs = [value for _, value in settings if isinstance(value, Path)]
    with claim(out, inputs, force) as folder:
        folder.check("report", report_files(names, settings.predict is not None))
        analysis = analyze_with(settings)
        written = write_report(analysis, folder, names)
    # A folder of figures is named once.
    shown = dict.fromkeys(path if path.parent == out else path.parent for path in written)
    click.echo(f"{analysis!r}\nWrote {', '.join(map(str, shown))}")
