"""Two plans side by side, by term of the objective."""

from cotakt.v1 import Objective, Rule, Schedule, Terms, Trial, Violation
from cotakt_models.objective import weighted_cost
from cotakt_models.replans import Hazard, Replanned
from cotakt_scheduler.support.overview import number, term_in_words
from cotakt_scheduler.support.wording import listed, roughly

MOST_VIOLATIONS = 100
_EQUAL = 1e-3
_TERMS = {
    "makespan": "time until all is done",
    "tardiness": "weighted lateness",
    "earliness": "weighted earliness",
    "flow_time": "time that jobs are open",
    "travel": "travel",
    "imbalance": "imbalance of workloads",
    "displacement": "shifting of starts",
}
_HAZARDS = {
    Hazard.BACKLOG: "leaves more work in the way of what comes next",
    Hazard.LATENESS: "leaves less slack before due times",
    Hazard.SHIFT_END: "leaves less slack before the end of a shift",
    Hazard.BUSY_CREW: "relies on running work that may overrun",
    Hazard.UNSURE_PACE: "relies on a less certain pace",
    Hazard.URGENT_WORK: "takes someone who is kept free for urgent work",
}


def compare(baseline: Schedule, tried: Schedule, objective: Objective) -> Trial:
    """The verdict, costs and sentence for the `tried` plan against the `baseline`, by the `objective`."""
    trial = Trial(cost=tried.cost, baseline_cost=baseline.cost)
    for field in Terms.DESCRIPTOR.fields:
        difference = getattr(tried.terms, field.name) - getattr(baseline.terms, field.name)
        if cost := weighted_cost(Terms(**{field.name: difference}), objective):
            trial.terms.add(name=field.name, difference=difference, cost=cost)
    trial.terms.sort(key=lambda term: -abs(term.cost))
    new = [_without_lengths(each) for each in newly_broken(baseline, tried)]
    extra, terms = tried.cost - baseline.cost, "; ".join(map(_in_words, trial.terms[:3]))
    share = f"{abs(extra) / baseline.cost:.1%}" if baseline.cost else number(abs(extra))
    trial.violations.extend(new[:MOST_VIOLATIONS])
    if not is_acceptable(baseline, tried):
        trial.verdict = Trial.NOT_FOUND
        trial.sentence = f"No plan was found that keeps every rule. In the best, {new[0].description}"
        return trial
    if len(tried.violations) < len(baseline.violations):
        trial.verdict, trial.sentence = Trial.BETTER, "That is better: it breaks fewer rules."
    elif abs(extra) <= _EQUAL * baseline.cost:
        trial.verdict, trial.sentence = Trial.EQUAL, "That would be just as good."
    elif extra < 0:
        trial.verdict, trial.sentence = Trial.BETTER, f"That is better, and costs {share} less: {terms}."
    else:
        trial.verdict, trial.sentence = Trial.WORSE, f"That would cost {share} more: {terms}."
    trial.sentence += _other_skips(baseline, tried)
    if new:
        trial.sentence += f" It breaks other rules than the plan without it: {new[0].description}"
    return trial


def add_risk(trial: Trial, baseline: Replanned, tried: Replanned) -> None:
    """Says why a site passes over an idea that costs no more at the planned times."""
    extra = {each: tried.hazards.get(each, 0.0) - baseline.hazards.get(each, 0.0) for each in Hazard}
    trial.risk_cost = sum(extra.values())
    if is_too_risky(trial):
        worst = max(extra, key=extra.__getitem__)
        trial.sentence += f" But it {_HAZARDS[worst]}, so it is expected to cost more in the end."


def is_too_risky(trial: Trial) -> bool:
    """Whether it is as good at the planned times, and worse once its risk counts."""
    is_as_good = (
        trial.verdict in (Trial.BETTER, Trial.EQUAL) and trial.cost <= (1 + _EQUAL) * trial.baseline_cost
    )
    return is_as_good and trial.cost + trial.risk_cost > (1 + _EQUAL) * trial.baseline_cost


def _other_skips(baseline: Schedule, tried: Schedule) -> str:
    was, now = set(baseline.skipped_jobs), set(tried.skipped_jobs)
    return f" It leaves out {listed(sorted(now - was))}." if now - was else ""


def is_acceptable(baseline: Schedule | Replanned, tried: Schedule | Replanned) -> bool:
    """Whether `tried` is valid, or breaks no more rules than the baseline and leaves out no other task."""
    new = newly_broken(baseline, tried)
    is_traded = len(tried.violations) <= len(baseline.violations) < MOST_VIOLATIONS
    return not new or (is_traded and all(each.rule != Rule.RULE_PLACEMENT for each in new))


def newly_broken(baseline: Schedule | Replanned, tried: Schedule | Replanned) -> list[Violation]:
    known = {(each.rule, *each.tasks) for each in baseline.violations}
    return [each for each in tried.violations if (each.rule, *each.tasks) not in known]


def _without_lengths(found: Violation) -> Violation:
    """Drops the solver's description of an unplaced task, which would give away an agent's pace."""
    if found.rule != Rule.RULE_PLACEMENT:
        return found
    return Violation(rule=found.rule, description=f"{found.tasks[0]} finds no place.", tasks=found.tasks)


def _in_words(term: Trial.Term) -> str:
    more = "more" if term.difference > 0 else "less"
    if term.name in _TERMS:
        return f"{roughly(term.difference)} {more} {_TERMS[term.name]}"
    if term.name == "skipping":
        return f"{number(abs(term.difference))} {more} in skip costs"
    if term.name == "money":
        return f"{number(abs(term.difference))} {more} money"
    if term.name == "continuity":
        return f"{number(abs(term.difference))} {more} for seats that change hands"
    return f"{more} {term.name}, by {term_in_words(Terms(**{term.name: abs(term.difference)}), term.name)}"
