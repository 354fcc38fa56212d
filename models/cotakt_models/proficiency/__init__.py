"""Learns how long each agent takes for each type of task, from the work they finish."""

from cotakt_models.proficiency.backtesting import backtest, repeated
from cotakt_models.proficiency.estimator import Estimator
from cotakt_models.proficiency.observations import Doubt, Observation, time_worked
from cotakt_models.proficiency.outlook import Estimate, Outlook

__all__ = ["Doubt", "Estimate", "Estimator", "Observation", "Outlook", "backtest", "repeated", "time_worked"]
