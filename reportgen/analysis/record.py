"""All that a report says."""

from dataclasses import dataclass
from pathlib import Path

from reportgen.analysis.count_model import CountComparison
from reportgen.analysis.new_rows import Forecast, Test
from reportgen.config.report import Settings
from reportgen.data import Design
from reportgen.meaning import Meaning
from reportgen.selection import findings
from reportgen.selection.glm_prediction import GlmPredictor
from reportgen.selection.methods import Selection
from reportgen.selection.prediction import Predictor
from reportgen.selection.resampling import Resampling, Stability, validation_of
from reportgen.selection.validation import CrossValidation
from reportgen.stats.basis import Array
from reportgen.stats.collinearity import Dependency
from reportgen.stats.diagnostics import Diagnostics, Refit
from reportgen.stats.fit import Undefined
from reportgen.stats.inference.chance import Chance
from reportgen.stats.inference.claims import Claims
from reportgen.stats.inference.effects import Effects
from reportgen.stats.inference.likeness import Likeness
from reportgen.stats.model import Model
from reportgen.stats.scores import Scores


@dataclass(frozen=True)
class Correlations:
    """The matrix has the response first, and then some or all of the terms."""

    names: tuple[str, ...]
    matrix: Array


@dataclass(frozen=True, repr=False)
class Analysis:
    settings: Settings
    """Where the config left `choose` to its default, it is filled in here."""
    data_name: str
    checksum: str
    inputs: tuple[Path, ...]
    """The files that were read, which no output may replace."""
    design: Design
    labels: dict[str, str]
    units: dict[str, str]
    """Labels and units are keyed by the names that the table and the design use."""
    correlations: Correlations
    dependencies: tuple[Dependency, ...]
    selection: Selection
    scored: tuple[Scores, ...]
    """The table of subsets."""
    compared: tuple[tuple[Scores, tuple[str, ...]], ...]
    model: Model
    diagnostics: Diagnostics
    refit: Refit | None
    """The check of the PRESS formula, on the row that adds most to PRESS."""
    disagreements: tuple[findings.Disagreement, ...]
    cautions: tuple[findings.Caution, ...]
    likeness: Likeness
    claims: Claims
    effects: Effects
    meaning: Meaning
    predictor: Predictor | GlmPredictor
    resampling: Resampling | Undefined
    test: Test | None
    count_comparison: CountComparison | None
    forecast: Forecast | None

    @property
    def selected(self) -> bool:
        """Whether the data chose anything, which they do unless every term is forced."""
        return len(self.design.forced) < len(self.design.terms)

    @property
    def exact(self) -> bool:
        """Whether least squares fits every row. Elsewhere a deviance of 0 means separation."""
        return self.design.family == "normal" and not self.model.fit.deviance

    @property
    def method(self) -> str:
        """This method chose the model."""
        assert self.settings.choose
        return self.settings.choose

    @property
    def chance(self) -> Chance:
        return self.claims.chance

    @property
    def validation(self) -> CrossValidation | None:
        return validation_of(self.resampling)

    @property
    def stability(self) -> Stability | None:
        found = None if isinstance(self.resampling, Undefined) else self.resampling.stability
        return None if isinstance(found, Undefined) else found
