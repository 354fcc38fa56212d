"""The sections of a report on a search for staffing."""

from cotakt.v1 import Findings, StaffingFindings
from cotakt_scheduler.simulation import wording
from cotakt_scheduler.simulation.report.charts import Plot, figure
from cotakt_scheduler.simulation.report.page import grid, paragraph, section, table
from cotakt_scheduler.support.wording import counted

_MOST_SHOWN = 16
_STYLES = {
    StaffingFindings.MEETS: "meets",
    StaffingFindings.MISSES: "misses",
    StaffingFindings.UNSURE: "unsure",
}


def staffing_sections(findings: Findings) -> str:
    found = findings.staffing
    if not found.options:
        return ""
    shown = wording.near_options(found, _MOST_SHOWN)
    chosen = shown.index(found.options[found.chosen]) if found.HasField("chosen") else None
    head, *rows = wording.options_table(findings, shown)
    sizes = ", ".join(f"{each.team} from {each.least} to {each.most}" for each in found.teams)
    order = "wages" if shown[0].HasField("wages") else "heads, as not every searched team has a rate"
    note = (
        f"Searched: {sizes}. Of {counted(found.option_count, 'option')}, {len(found.options)} had to be run, "
        f"since one that misses rules out all smaller ones. They are in order of {order}."
    )
    note += f" The table has the {len(shown)} nearest to the answer." * (len(shown) < len(found.options))
    options = section("The options", paragraph(note, "note"), _chart(findings), table(head, rows, chosen))
    return _limits(findings) + options


def _chart(findings: Findings) -> str:
    """Each option's weakest level against its price."""
    found, points = findings.staffing, []
    priced = found.options[0].HasField("wages")
    targets = {each.target for each in findings.measures if each.HasField("target")}
    for index, option in enumerate(found.options):
        if level := wording.weakest(option, findings):
            style = (
                "chosen" if found.HasField("chosen") and index == found.chosen else _STYLES[option.verdict]
            )
            price = option.wages if priced else sum(option.counts.values())
            points.append((price, option.levels[level.name].mean, style, option.label))
    if len(points) < 2 or len(targets) > 1:
        return ""
    (target,), prices = targets, [each[0] for each in points]
    margin = (max(prices) - min(prices)) / 20 or 1
    left, right = min(prices) - margin, max(prices) + margin
    lowest = max(0, min(target, *(each[1] for each in points)) - 5)
    across = "wages for the period" if priced else "size of the searched teams in all"
    plot = Plot(right, 100, across, least=(left, lowest))
    plot.line("truth", [(left, target), (right, target)])
    for price, level_mean, style, label in points:
        plot.mark(style, (price, level_mean), label)
    key = (
        f"Each dot is an option, and the dashed line is the aim of {target:g}%. "
        "Blue dots meet it, grey ones miss it, and hollow ones were not settled."
    )
    key += " The large dot is the choice." * found.HasField("chosen")
    return grid(
        [figure("Weakest service level (%)", plot.drawn()), f"<figure>{paragraph(key, 'aside')}</figure>"]
    )


def _limits(findings: Findings) -> str:
    found = findings.staffing
    level = next((each for each in findings.measures if each.name == found.missed_level), None)
    eased = [*found.relaxations, *[found.with_plenty] * found.HasField("with_plenty")]
    if not level or not eased:
        return ""
    rows = [
        [
            wording.capitalised(each.label),
            wording.with_interval(each.level),
            wording.points(each.gain, each.level.mean),
        ]
        for each in eased
    ]
    note = f"Each row is the largest option, {found.options[-1].label}, with one more thing changed."
    head = ["With", wording.full_label(level), "Gain (points)"]
    return section("What limits it", paragraph(note, "note"), table(head, rows))
