"""What choosing plans by their expected cost saves, on generated problems with spreads and failures."""

from statistics import geometric_mean

from rich.table import Table

from cotakt_models.instance import compile_problem
from cotakt_scheduler import solve
from cotakt_scheduler.solving.risk import assess
from cotakt_sim.generators import busy_plant, factory, machining_plant, theatre_week
from tests.benchmarks.report import console
from tests.support.spreads import plan_of, uncertain

KINDS = {
    "machining": lambda seed: machining_plant(1, seed),
    "plant": lambda seed: busy_plant(200, seed),
    "theatres": lambda seed: theatre_week(200, seed),
    "factory": lambda seed: factory(200, seed),
    "deadlines": lambda seed: factory(200, seed, deadline_share=0.1),
}
FIRST_SEED, FRESH_DRAWS, MOVES = 1000, 77, 200_000


def replayed(problem, schedule):
    """The risk of a schedule, on draws that no solve has seen."""
    instance = compile_problem(problem)
    return assess(problem, instance, plan_of(schedule, problem, instance), FRESH_DRAWS, schedule.cost).risk


def hedging_figures(seeds, first_seed=FIRST_SEED, moves=MOVES):
    """The default plan over the plain one, for the same number of moves."""
    table = Table("Problem", "Planned cost", "Replayed cost", "Missed deadlines", "Stated over replayed")
    ratios = {kind: [] for kind in KINDS}
    for kind, make in KINDS.items():
        for seed in range(first_seed, first_seed + seeds):
            problem = uncertain(make(seed), seed)
            hedged = solve(problem, iteration_limit=moves)
            problem.plain_plan = True
            plain = solve(problem, iteration_limit=moves)
            risks = [replayed(problem, each) for each in (hedged, plain)]
            ratios[kind].append(risks[0].expected_cost / risks[1].expected_cost)
            missed = (sum(1 - c.deadline for c in each.chances if c.HasField("deadline")) for each in risks)
            table.add_row(
                f"{kind} {seed}",
                f"{hedged.cost / plain.cost:.3f}",
                f"{ratios[kind][-1]:.3f}",
                "{:.1f} for {:.1f}".format(*missed),
                f"{hedged.risk.expected_cost / risks[0].expected_cost:.3f}",
            )
    console.print(table)
    figures = {f"hedged_cost_{kind}": geometric_mean(own) for kind, own in ratios.items()}
    return figures | {"hedged_cost_worst": max(map(max, ratios.values()))}
