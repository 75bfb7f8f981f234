"""Scripts in R and Python that read the data, code them, and fit the chosen model again."""

from reportgen.analysis import Analysis
from reportgen.render.environment import render
from reportgen.render.scripts.data_files import ScriptData, script_data
from reportgen.render.scripts.languages import PYTHON, Language, R
from reportgen.render.scripts.recipe import recipe

__all__ = ["PYTHON", "Language", "R", "ScriptData", "script_data", "script_files"]


def script_files(analysis: Analysis, data: ScriptData, language: Language) -> dict[str, bytes]:
    """The script, and the copy of the data if it needs one."""
    name = f"report.{language.suffix}"
    steps = recipe(analysis, data, language)
    context = {"analysis": analysis, "data": data, "steps": steps, "language": language}
    script = render(f"scripts/{name}.jinja", analysis.settings, None, **context).strip() + "\n"
    return {name: script.encode()} | ({data.path: data.copy} if data.copy else {})
