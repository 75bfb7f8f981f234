"""The types of problem.

Each type that the config names has a module here, and a template of its name in both
templates/handout/questions/ and templates/handout/solutions/.
"""

from importlib import import_module
from typing import Any

from reportgen.config.handout import OWN_KEYS
from reportgen.handout.problems.base import ProblemType, Solution

_OWN = ProblemType[Any](
    {}, lambda request: request.givens, lambda givens: Solution({}, {}), uses_file=True
)

TYPES: dict[str, ProblemType[Any]] = {
    name: _OWN if name == "own" else import_module(f"{__name__}.{name}").TYPE for name in OWN_KEYS
}
