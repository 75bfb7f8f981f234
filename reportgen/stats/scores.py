"""A fit with every figure that the tables print beside it."""

from dataclasses import dataclass

from reportgen.stats.fit import Fit, Source, Undefined, Value


@dataclass(frozen=True)
class Scores:
    fit: Fit
    ms_res: Value
    r2: float
    criteria: dict[str, Value]
    """It has a value for each of the source's criteria."""
    press: Value
    """Outside least squares, this is the leave-one-out deviance."""
    r2_pred: Value


def score(fit: Fit, source: Source) -> Scores:
    criteria = {key: criterion.value(fit, source) for key, criterion in source.criteria.items()}
    return Scores(
        fit=fit,
        ms_res=fit.ms_res if fit.df_res else Undefined("no_residual_df"),
        r2=source.r2(fit),
        criteria=criteria,
        press=(press := source.press(fit.subset)),
        r2_pred=press if isinstance(press, Undefined) else source.r2(fit, press),
    )
