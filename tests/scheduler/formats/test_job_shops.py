import pytest

from cotakt.v1 import Agent, Objective
from cotakt_scheduler.formats import read_problem
from tests.scheduler.formats.reporting import faults_of


@pytest.mark.parametrize(
    ("suffix", "text", "first", "second"),
    [
        (".jsp", "# a remark\n1 2\n1 5  0 7 -1 -1\n", [(["M1"], 5)], [(["M0"], 7)]),
        (".fjs", "1\t2\t1.5\r\n\r\n2 2 1 5 2 6 1 2 7\r\n", [(["M1"], 5), (["M2"], 6)], [(["M2"], 7)]),
        (
            ".FJSW",
            "1 2 2\n2 1 1 2 1 5 2 6 1 2 1 1 7",
            [(["M1", "W1"], 5), (["M1", "W2"], 6)],
            [(["M2", "W1"], 7)],
        ),
    ],
)
def test_a_job_is_a_chain_of_tasks_with_a_mode_for_each_option(tmp_path, suffix, text, first, second):
    (path := tmp_path / f"shop{suffix}").write_text(text)
    problem = read_problem(path)
    options = [
        [([role.agent for role in mode.crew], mode.duration.seconds) for mode in task.modes]
        for task in problem.tasks
    ]
    assert options == [first, second]
    assert [(link.before, link.after) for link in problem.links] == [("J1-1", "J1-2")]
    assert all((agent.kind == Agent.HUMAN) == agent.id.startswith("W") for agent in problem.agents)
    assert problem.objective == Objective(makespan=1)


def test_each_bad_line_is_named(tmp_path):
    (path := tmp_path / "shop.fjs").write_text("5 2\n1 1 0 5\n1 1 1\n1 1 1 5 9\n1 1 1 2.5\n")
    faults = faults_of(read_problem, path)
    assert list(faults) == [
        "first line",
        "line 2, number 3",
        "line 3",
        "line 4, number 5",
        "line 5, number 4",
    ]
    assert "from 1 to 2" in faults["line 2, number 3"]
