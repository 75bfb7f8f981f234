"""A fit with every figure that the tables print beside it."""

from dataclasses import dataclass

from reportgen.stats.criteria import predicted_r2
from reportgen.stats.fit import Fit, Source, Undefined, Value


@dataclass(frozen=True)
class Scores:
    fit: Fit
    ms_res: Value
    r2: float
    criteria: dict[str, Value]
    """It has a value for each of the source's criteria."""
    r2_pred: Value


def score(fit: Fit, source: Source) -> Scores:
    criteria = {key: criterion.value(fit, source) for key, criterion in source.criteria.items()}
    return Scores(
        fit=fit,
        ms_res=fit.ms_res if fit.df_res else Undefined("no_residual_df"),
        r2=source.r2(fit),
        criteria=criteria,
        r2_pred=predicted_r2(source.press(fit.subset), source.null.deviance),
    )
