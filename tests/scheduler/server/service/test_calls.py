"""Calls to one real server, with one worker and room for two more solves."""

import contextlib
import json
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import timedelta
from pathlib import Path

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import cotakt_scheduler
from cotakt.client import InvalidRequestError
from cotakt.v1 import FinishedWork, History, Problem, Schedule, SolveOptions, SolveRequest, StreamSolveRequest
from cotakt.v1.scheduler_service_pb2_grpc import SchedulerServiceStub
from cotakt_scheduler.checker import check
from cotakt_scheduler.formats import write_problem
from tests.scheduler.servers import COMMAND, Health, running_server
from tests.scheduler.shops import START, at, job_shop, task, two_steps
from tests.support import builder
from tests.support.work import jobs, taught

UNKNOWN_FIELD_99 = b"\x98\x06\x01"
EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = ["--workers", "1", "--max-queued", "2", "--max-request-mib", "16"]
    with running_server(tmp_path_factory.mktemp("server"), *options) as running:
        yield running.until_serving()


@contextlib.contextmanager
def occupied(server):
    """Keeps the worker in a solve of an hour."""
    with contextlib.closing(server.client.stream_solve(job_shop(15), time_limit=3600)) as plans:
        next(plans)
        yield


def refusal(server, problem, **options):
    with pytest.raises(InvalidRequestError) as caught:
        server.client.solve(problem, **options)
    assert caught.value.__cause__.code() == grpc.StatusCode.INVALID_ARGUMENT
    return caught.value


def fields(error):
    return [violation.field for violation in error.violations]


def test_solve_returns_the_best_plan(server):
    schedule = server.client.solve(two_steps())
    assert (schedule.status, schedule.cost) == (Schedule.OPTIMAL, 1200)


def test_an_empty_problem_gets_an_empty_plan(server):
    schedule = server.client.solve(Problem())
    assert (schedule.status, len(schedule.assignments)) == (Schedule.OPTIMAL, 0)


def test_an_infeasible_problem_is_an_answer_and_not_an_error(server):
    schedule = server.client.solve(two_steps(deadline=at(15)))
    assert (schedule.status, schedule.conflict.shortfall.seconds) == (Schedule.INFEASIBLE, 300)


def test_a_seed_and_an_iteration_limit_give_the_plan_of_the_library(server):
    options = {"solver": "search", "seed": 7, "iteration_limit": 2000}
    assert server.client.solve(job_shop(15), **options) == cotakt_scheduler.solve(job_shop(15), **options)


def test_the_stream_sends_ever_better_checked_plans_and_marks_the_last(server):
    problem = job_shop(15)
    request = StreamSolveRequest(problem=problem, options=SolveOptions(time_limit=timedelta(seconds=1)))
    responses = list(SchedulerServiceStub(server.channel).StreamSolve(request))
    costs = [response.schedule.cost for response in responses]
    assert [response.final for response in responses] == [False] * (len(responses) - 1) + [True]
    assert costs == sorted(costs, reverse=True) and costs[-1] < costs[0]
    assert not any(check(problem, response.schedule).violations for response in responses)


def test_a_deadline_shortens_the_time_limit(server):
    assert server.client.solve(job_shop(15), time_limit=3600, timeout=2).status == Schedule.FEASIBLE


def test_cancelling_frees_the_worker_and_keeps_it_warm(server):
    workers = server.workers()
    with occupied(server):
        pass
    # With no time limit and no deadline, a solve waits for the very worker that was occupied.
    assert server.client.solve(two_steps(), iteration_limit=10).cost == 1200
    assert server.workers() == workers


def test_a_short_solve_does_not_wait_for_a_long_one(server):
    with occupied(server):
        assert server.client.solve(job_shop(15), time_limit=0.2, timeout=60).status == Schedule.FEASIBLE


def test_a_full_queue_is_refused_while_health_still_answers(server):
    with ThreadPoolExecutor(3) as threads:
        with occupied(server):
            calls = [threads.submit(server.client.solve, two_steps(), iteration_limit=10) for _ in range(3)]
            refused = next(as_completed(calls))
            assert refused.exception().code() == grpc.StatusCode.RESOURCE_EXHAUSTED
            assert server.health() == Health.SERVING
        assert [call.result().cost for call in calls if call is not refused] == [1200, 1200]


def test_a_request_over_the_size_limit_is_refused(server):
    with pytest.raises(InvalidRequestError, match="--max-request-mib"):
        server.client.solve(Problem(name="x" * 16 * 2**20))


def test_messages_above_the_default_size_of_grpc_pass_both_ways(server):
    problem = Problem(start_time=START, tasks=[task(f"{number:0500}", 1) for number in range(10_000)])
    schedule = server.client.solve(problem, solver="rule")
    assert len(schedule.assignments) == 10_000
    assert min(problem.ByteSize(), schedule.ByteSize()) > 4 * 2**20


def test_all_faults_of_problem_and_options_come_at_once(server):
    problem = two_steps()
    problem.links[0].after = "C"
    error = refusal(server, problem, time_limit=0, iteration_limit=-1)
    assert fields(error) == ["options.time_limit", "options.iteration_limit", "problem.links[0].after"]


def test_a_deadline_does_not_hide_a_bad_time_limit(server):
    assert fields(refusal(server, two_steps(), time_limit=1e6, timeout=60)) == ["options.time_limit"]


def test_the_stream_refuses_bad_input_alike(server):
    with pytest.raises(InvalidRequestError, match=r"problem\.tasks\[1\]\.weight"):
        next(server.client.stream_solve(two_steps(weight=-1)))


def test_thousands_of_faults_arrive_and_do_not_hide_a_rare_one(server):
    problem = two_steps()
    problem.tasks.extend(task(f"t{number}", 1, "工" * 300) for number in range(3000))
    problem.links[0].after = "C"
    error = refusal(server, problem)
    assert "3001 faults" in str(error)
    assert "problem.links[0].after" in fields(error)


def test_fields_of_a_newer_contract_are_refused(server):
    problem = two_steps()
    problem.tasks[1].modes[0].MergeFromString(UNKNOWN_FIELD_99)
    error = refusal(server, problem)
    assert fields(error) == ["problem.tasks[1].modes[0]"]
    assert "99" in str(error)


@pytest.mark.parametrize(
    ("request_bytes", "cause"),
    [
        (b"\xff\xff", "not a valid message"),
        (b"", "problem: is required"),
        (SolveRequest(problem={}).SerializeToString() + UNKNOWN_FIELD_99, "field number 99"),
        (SolveRequest(problem={}, options={"solver": 42}).SerializeToString(), "options.solver"),
    ],
)
def test_malformed_requests_are_bad_input(server, request_bytes, cause):
    with pytest.raises(grpc.RpcError) as caught:
        server.channel.unary_unary("/cotakt.v1.SchedulerService/Solve")(request_bytes)
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert cause in caught.value.details()


def test_reflection_describes_the_service(server):
    database = ProtoReflectionDescriptorDatabase(server.channel)
    assert {"cotakt.v1.SchedulerService", "grpc.health.v1.Health"} <= set(database.get_services())
    described = database.FindFileContainingSymbol("cotakt.v1.SchedulerService")
    assert {"Solve", "StreamSolve", "ReportEvents"} <= {method.name for method in described.service[0].method}


def test_a_second_server_cannot_share_the_port(server):
    address = server.address.replace("127.0.0.1", "localhost")
    second = subprocess.run(
        [*COMMAND, "serve", "--listen", address], capture_output=True, text=True, timeout=60
    )
    assert second.returncode == 2
    assert "in use" in second.stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["solve_client.py"], "OPTIMAL"), (["stream_client.py", "shop.json"], "Final plan")],
)
def test_the_example_clients_work(server, arguments, expected, tmp_path, monkeypatch, capsys):
    write_problem(two_steps(), tmp_path / "shop.json")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [*arguments, server.address])
    runpy.run_path(str(EXAMPLES / arguments[0]), run_name="__main__")
    assert expected in capsys.readouterr().out


def test_a_history_gives_paces_and_the_problem_that_they_make(server):
    cell = builder.problem([builder.human("Ann")], [builder.task("A", 30, "Ann", type="fit", due_time=12)])
    work = [FinishedWork(agents=["Ann"], type="fit", worked=timedelta(minutes=10))] * 10
    history = History(state=json.dumps(taught(jobs("Ann", [10] * 10)).to_state()), work=work)
    schedule = server.client.solve(cell, history=history)
    assert schedule.terms.makespan == pytest.approx(600, rel=0.05) and schedule.risk.chances[0].due_time > 0.9
    assert not check(schedule.effective_problem, schedule).violations
    assert list(server.client.stream_solve(cell, history=history))[-1] == schedule
    with pytest.raises(InvalidRequestError) as caught:
        server.client.solve(cell, history=History(state="{", work=[FinishedWork(agents=["Ann"])]))
    assert [fault.field for fault in caught.value.violations] == ["history.work[0].worked", "history.state"]
