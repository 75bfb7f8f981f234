"""Runs the statistics once, and returns all that a report says as one frozen record."""

from reportgen.analysis.new_rows import Forecast, forecast
from reportgen.analysis.record import Analysis, Correlations
from reportgen.analysis.run import regression_of, run_analysis

__all__ = ["Analysis", "Correlations", "Forecast", "forecast", "regression_of", "run_analysis"]
