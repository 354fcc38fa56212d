"""A validation in words: where the model and the log disagree, and what to look at."""

from collections.abc import Iterator

from cotakt_scheduler.support.wording import counted, listed, roughly
from cotakt_scheduler.twin.figures import SECONDS, SHARE, Key
from cotakt_scheduler.twin.models import Model
from cotakt_scheduler.twin.traces import DAY, HOUR, MINUTE
from cotakt_scheduler.twin.validation import TOLERANCE, Comparison, Validation, Verdict

GROUPS = {
    "time_to": "From arrival",
    "wait": "Waits",
    "duration": "Activities",
    "visits": "Pathways",
    "kind_stay": "Kinds of case",
    "utilisation": "Roles",
}
_CAUSES_OF_WAITS = {  # By whether the model's are the shorter.
    True: "Look for unlogged work (a team's `turnover`), fewer on duty, or a `wait` that needs nobody.",
    False: "Look for staff or hours that it lacks, too long a `turnover` or `wait`, or other priorities.",
}
_MOST_ADVICE = 3  # Of each sort.


def shown(key: Key, value: float | None) -> str:
    if value is None:
        return ""
    if key.unit != SECONDS:
        return f"{value:.0%}" if key.unit == SHARE else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    if value >= 3 * DAY:
        return f"{value / DAY:.1f} d"
    if value >= 5 * HOUR:
        return f"{value / HOUR:.1f} h"
    return f"{value / MINUTE:.0f} min" if value >= 10 * MINUTE else f"{value / MINUTE:.1f} min"


def difference(each: Comparison) -> str:
    """Beyond ten times, or from next to nothing, a percentage says less than the two figures do."""
    is_slight = each.verdict is Verdict.AGREES and abs(each.error) > TOLERANCE
    return "" if is_slight or each.error > 10 else f"{each.error:+.0%}".replace("-0%", "+0%")


def heading(model: Model, validation: Validation) -> str:
    period = f"{validation.period}{', held out' * bool(model.fitted)}"
    arrivals = "the log's own arrivals" if validation.is_replay else "drawn arrivals"
    return (
        f"{period}: {counted(validation.cases, 'case')}, against {counted(validation.runs, 'run')} with "
        f"{arrivals}."
    )


def verdict(validation: Validation) -> list[str]:
    every = validation.comparisons.values()
    main = [each for each in every if not each.key.of]
    wrong = [each for each in main if each.verdict is Verdict.DISAGREES]
    unclear = [each for each in main if each.verdict is Verdict.UNCLEAR]
    details = sum(each.verdict is Verdict.DISAGREES for each in every) - len(wrong)
    if wrong:
        lines = [f"The model disagrees with the log on {len(wrong)} of {len(main)} main figures."]
    elif unclear:
        lines = [
            f"The model is within {TOLERANCE:.0%} of the log on {len(main) - len(unclear)} of {len(main)} "
            "main figures."
        ]
        lines.append("The others differ by no more than chance gives in so short a period.")
    else:
        lines = [f"The model is within {TOLERANCE:.0%} of the log on all {len(main)} main figures."]
    lines += [f"{each.key.label}: {_pair(each)}." for each in wrong]
    return lines + [f"It disagrees on {details} of {len(every) - len(main)} detailed figures."] * bool(
        details
    )


def advice(validation: Validation) -> list[str]:
    """Causes before their effects: demand, pathways and times, then staffing, then waits."""
    return [*validation.remarks, *_advice(validation)]


def _pair(each: Comparison) -> str:
    return f"{shown(each.key, each.model)} in the model against {shown(each.key, each.log)} in the log"


def _has_moved(each: Comparison) -> bool:
    """Whether the model is nearer to the fitted period than that is to the held-out one."""
    return each.earlier is not None and abs(each.earlier - each.log) > max(
        TOLERANCE * each.log, abs(each.model - each.earlier)
    )


def _advice(validation: Validation) -> Iterator[str]:
    found = validation.comparisons

    def wrong(measure: str) -> list[Comparison]:
        own = [
            each
            for key, each in found.items()
            if key.measure == measure and each.verdict is Verdict.DISAGREES
        ]
        return sorted(own, key=lambda each: -abs(each.model - each.log))[:_MOST_ADVICE]

    def since(each: Comparison) -> str:
        return (
            f" The site has changed: it was {shown(each.key, each.earlier)} in the fitted period."
            * _has_moved(each)
        )

    arrivals = found[Key("arrivals")]
    if not validation.is_replay and abs(arrivals.error) > TOLERANCE / 2 and not validation.agrees:
        yield f"Arrivals a day are {_pair(arrivals)}. Give --replay to see what that alone explains."
    for each in wrong("visits"):
        yield (
            f"A case has {each.key.of} {_pair(each).replace(' in the', ' times in the', 1)}.{since(each)} "
            "Look at the shares of its branches."
        )
    for each in wrong("duration"):
        yield f"{each.key.of} takes {_pair(each)}.{since(each)} Look at that step's duration."
    for each in wrong("utilisation"):
        yield (
            f"{each.key.of} is busy {_pair(each)}.{since(each)} Look at that team's count, shifts and skills."
        )
    for is_short, cause in _CAUSES_OF_WAITS.items():
        own = [each for each in wrong("wait") if (each.model < each.log) == is_short]
        if lines := [f"The wait before {each.key.of} is {_pair(each)}.{since(each)}" for each in own]:
            yield " ".join([*lines, cause])
    if kinds := [f"{each.key.of} ({difference(each) or roughly(each.model)})" for each in wrong("kind_stay")]:
        yield (
            f"The time in the system differs for {listed(kinds)}. Look at the kinds' `weight` and the `rule`."
        )
    stay, tail = found[Key("stay_p50")], found[Key("stay_p90")]
    if stay.verdict is Verdict.AGREES and tail.verdict is Verdict.DISAGREES:
        yield (
            f"The usual case agrees but the slowest do not.{since(tail)} Look at absence, peaks of arrivals "
            "and loops."
        )
    elif stay.verdict is Verdict.DISAGREES and _has_moved(stay):
        yield f"The median time in the system is {_pair(stay)}.{since(stay)}"
