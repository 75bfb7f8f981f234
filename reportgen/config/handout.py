"""The settings of a handout."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from reportgen.config.base import ConfigPath, Names, Section, one_of
from reportgen.config.handout_givens import AnyGivens
from reportgen.config.look import LookSettings
from reportgen.config.report import RuleSettings
from reportgen.errors import nearest
from reportgen.selection.stepping import PROCEDURES
from reportgen.stats.criteria import USUAL_CRITERIA

OWN_KEYS = {
    "criteria": (),
    "omitted_variable": ("kept", "omitted"),
    "penalties": ("n", "p"),
    "selection": (),
    "prediction": ("models",),
    "test_error": ("sigma",),
    "cross_validation": ("models",),
    "analysis": ("choose",),
    "own": (),
}
"""Each type of problem, with the keys that only it takes."""
COURSE_CRITERIA = tuple(key for key in USUAL_CRITERIA if key != "aicc")
CHOOSERS = (*COURSE_CRITERIA, *PROCEDURES)
MOST_PARTS = 26
MISTAKES = (
    *("own_model", "r_constant", "python_constant", "leaps_bic", "no_intercept", "log10"),
    *("aic_for_bic", "step", "step_for_subsets", "other_method", "cp_near_p", "highest_r2"),
    *("smaller_denominator", "t_for_f", "ratio_for_f", "wrong_df", "r2_for_predicted"),
    *("adjusted_for_predicted", "ordinary_residual", "mean_cv", "ss_res_for_cv"),
    *("sigma_for_variance", "swapped", "sign", "percent", "near"),
)
"""The mistakes that marking recognises. templates/handout/mistakes.html words each."""


def _written_out(value: object) -> object:
    """TOML has dates of its own."""
    if not isinstance(value, date):
        return value
    clock = f", {value:%H:%M}" if isinstance(value, datetime) else ""
    return f"{value:%A} {value.day} {value:%B %Y}{clock}"


def _as_text(value: object) -> object:
    return repr(value) if type(value) in (int, float) else value


def _backslashes_kept(text: str) -> str:
    r"""Between double quotes, TOML reads the start of \frac or \beta as a control character."""
    if eaten := re.search(r"[\b\f][a-z]*|\r[a-z]+|\t(heta|imes|ext|ilde|frac|au\b|op\b)", text):
        command = json.dumps(eaten[0]).strip('"')
        raise ValueError(
            f"TOML took the backslash of {command} for its own.\n"
            "Put LaTeX between single quotes, or between three of them for several lines."
        )
    return text


Text = Annotated[
    str, Field(max_length=50_000), BeforeValidator(_as_text), AfterValidator(_backslashes_kept)
]
Marks = Annotated[float, Field(ge=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]
Centimetres = Annotated[float, Field(ge=0, le=50)]


class OwnMistake(Section):
    """A wrong answer that the instructor foresees."""

    answer: Text = Field(description="The wrong number or option, or an expression for it.")
    hint: Text = Field(description="What a student who gives it is told.")
    credit: Share = Field(0, description="The share of the answer's marks that it earns.")


class OwnPart(Section):
    """A lettered part that the instructor writes."""

    question: Text = Field(description="The question, in Markdown with LaTeX.")
    solution: Text = Field("", description="The worked solution.")
    hint: Text = Field("", description="A hint, printed on the sheet.")
    marks: Marks = Field(2, description="What the part is worth.")
    answer: Text | None = Field(None, description="A numeric answer: a number or an expression.")
    tolerance: float | None = Field(None, ge=0, description="By default, 0.5% of the answer.")
    choices: tuple[Text, ...] = Field((), max_length=26, description="The options to choose from.")
    correct: Text | None = Field(None, description="The right option, from 1, or an expression.")
    automatic: Marks | None = Field(None, description="The marks that the answer alone earns.")
    rubric: Text = Field("", description="What a person gives the other marks for.")
    key: str | None = Field(
        None, pattern="^[a-z][a-z0-9_]{0,29}$", description="The name of the answer's column."
    )
    mistakes: tuple[OwnMistake, ...] = Field((), max_length=20, description="Foreseen mistakes.")
    room: Centimetres | None = Field(None, description="The room for an exam's answer, in cm.")

    @model_validator(mode="after")
    def _one_kind_of_answer(self) -> Self:
        if bool(self.choices) != (self.correct is not None) or len(self.choices) == 1:
            raise ValueError("a multiple-choice part needs two or more `choices`, and `correct`.")
        if self.choices and self.answer is not None:
            raise ValueError("a part has either `answer` or `choices`, and this one has both.")
        if self.tolerance is not None and self.answer is None:
            raise ValueError("`tolerance` needs an `answer`.")
        if self.answer is None and not self.choices and (self.automatic or self.mistakes):
            raise ValueError("`automatic` and `mistakes` need an `answer`, or `choices`.")
        if (self.automatic or 0) > self.marks:
            raise ValueError(f"`automatic` is more than the part's {self.marks:g} `marks`.")
        return self


class ProblemSettings(Section):
    type: Annotated[str, one_of(OWN_KEYS)] = Field("own", description="The type of problem.")
    title: str | None = Field(None, description="The heading. Each type has one of its own.")
    givens: str | None = Field(None, description="The name of its givens, if there are several.")
    text: Text = Field("", description="Text before the parts, in Markdown with LaTeX.")
    parts: Names | None = Field(None, description="Which of the type's parts to ask, in order.")
    marks: dict[str, Marks] = Field({}, description="Marks by part, in place of the usual ones.")
    automatic: dict[str, Marks] = Field(
        {}, description="By part, the marks that its answers alone earn. A person gives the rest."
    )
    part: tuple[OwnPart, ...] = Field(
        (), max_length=MOST_PARTS - 8, description="The instructor's own parts, after the type's."
    )
    kept: str | None = Field(None, description="The term that the short model keeps.")
    omitted: str | None = Field(None, description="The term that the short model leaves out.")
    n: int | None = Field(None, ge=3, le=10**9, description="Observations, in place of givens.")
    p: int | None = Field(None, ge=1, description="Coefficients in the smaller model, with `n`.")
    models: tuple[Names, ...] | None = Field(
        None, min_length=2, max_length=10, description="The models to compare, as lists of terms."
    )
    sigma: float | None = Field(None, ge=1e-9, le=1e9, description="The errors' true σ.")
    choose: Annotated[str, one_of(CHOOSERS)] = Field("bic", description="What picks the model.")

    @model_validator(mode="after")
    def _keys_suit_the_type(self) -> Self:
        special = {key for keys in OWN_KEYS.values() for key in keys}
        for key in sorted(self.model_fields_set & special - set(OWN_KEYS[self.type])):
            raise ValueError(f'`{key}` has no meaning with type = "{self.type}". Take it out.')
        for first, second in (("kept", "omitted"), ("n", "p")):
            if (getattr(self, first) is None) != (getattr(self, second) is None):
                raise ValueError(f"set both `{first}` and `{second}`, or neither.")
        if self.n and self.givens:
            raise ValueError("`n` and `p` stand in for `givens`. Set one or the other.")
        if not self.part and (self.type == "own" or self.parts == ()):
            raise ValueError("it asks nothing. Set `type`, or add a [[problem.part]].")
        return self


class HandoutSettings(LookSettings, RuleSettings):
    digits: int = Field(4, ge=4, le=8, description="Significant digits of givens and answers.")
    course: Text | None = Field(None, description="The course, at the head of the sheet.")
    term: Text | None = Field(None, description="The term or semester.")
    due: Annotated[str | None, BeforeValidator(_written_out)] = Field(
        None, description="When the work is due: text, or a TOML date."
    )
    submission: Text = Field("", description="How to hand in.")
    collaboration: Text = Field("", description="The policy on working together.")
    background: Text = Field("", description="Text before the problems.")
    hints: bool = Field(True, description="Whether the sheet has the built-in hints.")
    seed: Text = Field("1", description="The course's seed: any number or phrase.")
    macros: Text = Field("", description="LaTeX macros that every text may use.")
    images: ConfigPath = Field(
        ".", validate_default=True, description="The folder of the images that texts show."
    )
    time_allowed: Text | None = Field(None, description="It makes the sheet an exam, with a cover.")
    room: Annotated[float, Field(ge=0, le=10)] | None = Field(
        None, description="The room for answers, in cm for each mark. An exam has 2."
    )
    credit: dict[Annotated[str, one_of(MISTAKES)], Share] = Field(
        {}, description="By mistake, the share of an answer's marks that it still earns."
    )
    givens: dict[str, AnyGivens] = Field({}, description="What the problems start from, by name.")
    problem: tuple[ProblemSettings, ...] = Field(
        min_length=1, max_length=50, description="The problems, in order."
    )

    @model_validator(mode="before")
    @classmethod
    def _is_no_reports_config(cls, values: object) -> object:
        if isinstance(values, Mapping) and "response" in values and "problem" not in values:
            raise ValueError(
                "this is the config of a report. For a handout, put `data` and `response` under "
                '[givens.main], and add a problem:\n[[problem]]\ntype = "analysis"'
            )
        return values

    def givens_of(self, problem: ProblemSettings) -> str | None:
        if problem.givens is None and len(self.givens) == 1 and not problem.n:
            return next(iter(self.givens))
        return problem.givens

    @model_validator(mode="after")
    def _every_problem_has_its_givens(self) -> Self:
        for number, problem in enumerate(self.problem, 1):
            name = self.givens_of(problem)
            if name in self.givens or (name is None and (problem.type == "own" or problem.n)):
                continue
            if not self.givens:
                raise ValueError(
                    f"Problem {number} needs givens, and there are none. For simulated data, add:\n"
                    f'[givens.{name or "main"}]\nlesson = "stand_in"'
                )
            fault = f'"{name}" are not known' if name else "must be named, with `givens`"
            raise ValueError(
                f"The givens of problem {number} {fault}. {nearest(name or '', self.givens)}"
            )
        return self
