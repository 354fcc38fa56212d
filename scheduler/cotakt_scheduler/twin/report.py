"""The page that shows a model beside its log."""

import numpy as np

from cotakt_scheduler.simulation.report.charts import Plot, figure
from cotakt_scheduler.simulation.report.page import callout, grid, items, page, paragraph, section, table
from cotakt_scheduler.twin import verdicts
from cotakt_scheduler.twin.models import Model
from cotakt_scheduler.twin.traces import DAY, HOUR, MINUTE
from cotakt_scheduler.twin.validation import TOLERANCE, Comparison, Validation

_KEY = (
    f"Figures agree if they are within {TOLERANCE:.0%}, or if the difference is too small to matter. In "
    "brackets is the range in which 19 of 20 periods of the model lie. A gap of over half is never put "
    "down to chance. People's utilisation is from their "
    "first "
    "task of a shift to their last, and equipment's is over the hours in which the site had work."
)


def report_of(model: Model) -> str:
    """HTML that needs no network, and names no person."""
    body = _validation(model, model.validation) if model.validation else ""
    parts = {
        "What was read": model.reading,
        "What was measured": model.measured,
        "Calibration": model.calibration,
        "What was assumed": model.assumed,
    }
    body += "".join(section(heading, items(lines)) for heading, lines in parts.items())
    fitted = f", fitted to {model.fitted}" if model.fitted else ""
    return page(model.scenario.name, f"Compared with {model.source}{fitted}", body.replace("`", ""))


def _validation(model: Model, validation: Validation) -> str:
    every = list(validation.comparisons.values())
    extra = {"Log when fitted": "earlier", "Before calibration": "uncalibrated"}
    extra = {
        head: name for head, name in extra.items() if any(getattr(each, name) is not None for each in every)
    }

    def row(each: Comparison) -> list[str]:
        log, mean, low, high = (
            verdicts.shown(each.key, value) for value in (each.log, each.model, each.low, each.high)
        )
        others = [verdicts.shown(each.key, getattr(each, name)) for name in extra.values()]
        return [
            each.key.label,
            log,
            f"{mean} ({low} to {high})",
            verdicts.difference(each),
            each.verdict.value,
            *others,
        ]

    head, details = ["", "Log", "Model", "Gap", "Verdict", *extra], list[list[str]]()
    for measure, heading in verdicts.GROUPS.items():
        own = [row(each) for each in every if each.key.measure == measure]
        details += [[heading], *own] * bool(own)
    main = table(head, [row(each) for each in every if not each.key.of])
    return (
        callout(verdicts.verdict(validation), "answer" if validation.agrees else "warning")
        + section("What to look at", items(verdicts.advice(validation)))
        + section(
            "Main figures",
            paragraph(verdicts.heading(model, validation)),
            main,
            paragraph(_KEY, "note"),
            _stays(validation),
        )
        + section("In detail", table(head, details))
    )


def _stays(validation: Validation) -> str:
    levels = np.linspace(0, 99, 100)
    real, made = (np.percentile(each, levels) for each in validation.stays)
    most = max(real[-1], made[-1])
    unit, name = (
        (DAY, "days") if most > 4 * DAY else (HOUR, "hours") if most > 5 * HOUR else (MINUTE, "minutes")
    )
    plot = Plot(most / unit, 100, f"{name} in the system")
    plot.line("truth", zip(real / unit, levels, strict=True))
    plot.line("learnt", zip(made / unit, levels, strict=True))
    return grid(
        [figure("Per cent of cases done within a time: the log (dashed) and the model (solid)", plot.drawn())]
    )
