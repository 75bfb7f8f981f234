"""What the chosen model says about each variable, in the data's own units."""

from dataclasses import dataclass, field

from reportgen.data import Design
from reportgen.meaning.accuracy import LogComparison
from reportgen.meaning.margins import GlmDescriber
from reportgen.meaning.records import VariableEffect
from reportgen.meaning.scales import Scale, scale_of
from reportgen.meaning.shapes import Describer
from reportgen.meaning.shares import deviance_shares, shares_of
from reportgen.meaning.variables import variables_in
from reportgen.stats.glm.model import GlmModel
from reportgen.stats.inference.claims import Claims
from reportgen.stats.inference.effects import Effects


@dataclass(frozen=True)
class Meaning:
    scale: Scale = field(repr=False)
    variables: tuple[VariableEffect, ...]
    """The variables of the chosen terms, with the greatest share first."""
    standardised: dict[str, float]
    """Each numeric column's slope, in standard deviations of the response and of the column.

    In a logistic or count model it is the linear predictor's change for one standard deviation.
    """
    original_rmse: float | None = None
    """Cross-validation's typical error in the original units, where the response is transformed."""
    log_comparison: LogComparison | None = None

    def named(self, *verdicts: str) -> list[str]:
        return [variable.name for variable in self.variables if variable.verdict in verdicts]


def interpret(design: Design, effects: Effects, claims: Claims, effective_rows: float) -> Meaning:
    model, scale = effects.model, scale_of(design)
    source, subset = model.equation.regression.source, model.fit.subset
    variables = variables_in(design, subset)
    terms_of, slopes = [variable.terms for variable in variables], source.slopes(subset)
    if isinstance(model, GlmModel):
        shares = deviance_shares(model, terms_of)
        describer: Describer = GlmDescriber(
            effects, claims, scale, variables, model, effective_rows
        )
        slopes = model.finite.coefficients[1:] * model.source.design.scale
    else:
        shares, describer = (
            shares_of(source, terms_of),
            Describer(effects, claims, scale, variables),
        )
    described = map(describer.describe, variables, shares)
    names = model.equation.regression.column_names
    numeric = [source.starts[term] for term in subset if not design.terms[term].categorical]
    return Meaning(
        scale=scale,
        variables=tuple(sorted(described, key=lambda variable: -round(variable.share, 12))),
        standardised={names[j]: float(slopes[j]) for j in numeric if j in model.equation.columns},
    )
