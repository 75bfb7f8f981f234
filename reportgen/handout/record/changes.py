"""Whether a run would change what a class was given."""

import json
from collections.abc import Iterator
from math import isclose
from typing import Any

from reportgen.config.handout import HandoutSettings
from reportgen.config.handout_givens import FileGivens, GivensSettings, SimulatedGivens
from reportgen.handout.record import ClassRecord, StudentRecord
from reportgen.handout.record.scheme import Expected, ExpectedModel, ExpectedNumber, ExpectedOption


def recipes_of(settings: HandoutSettings) -> dict[str, dict[str, Any]]:
    """Give the settings that decide the figures of each set of givens in use."""
    used = dict.fromkeys(filter(None, map(settings.givens_of, settings.problem)))
    return {name: _recipe(settings.givens[name], settings.seed) for name in used}


def _recipe(givens: GivensSettings, seed: str) -> dict[str, Any]:
    """Defaults are left out, so that a setting which a later release adds changes no recipe.

    What a file gives is judged by the rows themselves, and so is no part of its recipe.
    """
    if isinstance(givens, FileGivens):
        return {"sample": givens.sample, "seed": seed} if givens.sample else {}
    if not isinstance(givens, SimulatedGivens):
        return givens.model_dump(mode="json", exclude={"average"})
    recipe = givens.model_dump(
        mode="json", exclude_defaults=True, exclude={"response", "predictors"}
    )
    variables = [
        variable.model_dump(mode="json", exclude_defaults=True, exclude={"label", "unit"})
        for variable in givens.variables
    ]
    return recipe | {"seed": seed, "response": variables[-1], "predictors": variables[:-1]}


def changed_recipes(earlier: ClassRecord, settings: HandoutSettings) -> dict[str, str]:
    """For each set of givens that would be made otherwise than before, say what differs."""
    found = {}
    for name, recipe in recipes_of(settings).items():
        before = earlier.recipes.get(name, recipe)
        for key in sorted(key for key in {*before, *recipe} if before.get(key) != recipe.get(key)):
            was = json.dumps(before[key], ensure_ascii=False) if key in before else "not set"
            detail = f": it was {was}" if len(was) <= 40 else ""
            found[name] = f"`{key}` has changed for [givens.{name}]{detail}"
    return found


def changes(before: StudentRecord, after: StudentRecord) -> Iterator[str]:
    """Describe each change to a student's data or answers. Parts may come and go."""
    for name, key in before.files.items():
        if after.files.get(name) != key:
            yield f"{name} would {'have other data' if name in after.files else 'be removed'}"
    for number, (old, new) in enumerate(zip(before.problems, after.problems, strict=False), 1):
        if old.type != new.type:
            yield f'problem {number} was of the type "{old.type}", and would be "{new.type}"'
        elif old.models and old.models != new.models:
            yield f"problem {number} would print other models"
    # Release 0.1.0 had no keys, so its answers are known by their words, or else by their letter.
    now = after.answers | {
        f"{part.problem}: {answer.quantity or part.letter}": answer
        for part in after.parts
        for answer in part.answers
    }
    for number in {part.problem for part in before.parts} if not before.problems else ():
        asked = (answer.key for p in before.parts if p.problem == number for answer in p.answers)
        if now.keys().isdisjoint(asked) and any(part.problem == number for part in after.parts):
            yield f"problem {number} would ask for none of the answers that it did"
    for key, answer in before.answers.items():
        if key in now and not _is_same(answer, now[key]):
            yield f"the answer to {now[key].key} was {answer.text}, and would be {now[key].text}"


def _is_same(old: Expected, new: Expected) -> bool:
    if isinstance(old, ExpectedNumber) and isinstance(new, ExpectedNumber):
        return isclose(old.value, new.value, rel_tol=1e-7, abs_tol=1e-3 * old.tolerance)
    if isinstance(old, ExpectedModel) and isinstance(new, ExpectedModel):
        return set(old.terms) == set(new.terms)
    if isinstance(old, ExpectedOption) and not old.options:
        # The words of an instructor's own option may have been mended since that release.
        return old.text == new.text or getattr(new, "lettered", False)
    if isinstance(old, ExpectedOption) and isinstance(new, ExpectedOption):
        return old.correct == new.correct
    return False
