"""Which fallback a study of outages speaks for."""

from cotakt.v1 import Findings
from cotakt_models.fleet import FALLBACKS
from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.simulation.confidence_intervals import NOT_NEGATIVE, difference

_MORE_IS_BETTER = ("delivered", "delivered_on_time", "tasks")


def advise(findings: Findings) -> None:
    """Names the best of the fallbacks compared, by the study's measure. One that broke a rule comes last."""
    arms = [arm for arm in findings.arms if arm.policy in FALLBACKS and findings.measure in arm.estimates]
    if len(arms) < 2 or findings.field:
        return
    if not any(arm.estimates["delivered"].value.mean for arm in arms):
        findings.answer.append("No robot finished a job in an outage, so this says nothing of the fallbacks.")
        return
    sign = -1 if findings.measure in _MORE_IS_BETTER else 1
    best, second, *_ = sorted(
        arms, key=lambda arm: (bool(arm.violations), sign * arm.estimates[findings.measure].value.mean)
    )
    own, others = (list(arm.estimates[findings.measure].runs) for arm in (best, second))
    is_clear = False
    if len(own) == len(others):
        lead = difference(own, others, NOT_NEGATIVE, (1 - findings.confidence) / 2)
        is_clear = lead.HasField("low") and not lead.low <= 0 <= lead.high
    doubt = "" if is_clear else f", though its lead over {quote(second.policy)} may be chance"
    findings.fallback = best.policy
    findings.answer.append(f"The fallback that measures best is {quote(best.policy)}{doubt}.")
