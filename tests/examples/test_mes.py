"""The example clients, and the commands of the pages on MES and B2MML, against a real server."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from typer.testing import CliRunner

from cotakt.connection import RETRY_TRAILER
from cotakt_scheduler import formats
from cotakt_scheduler.cli import app
from tests.scheduler.proxies import listening_proxy
from tests.scheduler.servers import running_server

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server"), "--workers", 1) as running:
        yield running.until_serving()


class LosingFirstAnswers(grpc.GenericRpcHandler):
    """Passes calls on. The first of each method takes effect, and then fails as if its connection broke,
    or for `ReportEvents` as if the server were busy."""

    def __init__(self, channel):
        self._channel, self.calls = channel, []

    def service(self, details):
        def relay(request, context):
            self.calls.append(details.method)
            for response in (call := self._channel.unary_stream(details.method)(request)):
                if self.calls.count(details.method) == 1:
                    call.cancel()
                    if details.method.endswith("ReportEvents"):
                        context.set_trailing_metadata([(RETRY_TRAILER, "100")])
                        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "The server is busy.")
                    context.abort(grpc.StatusCode.UNAVAILABLE, "The answer was lost.")
                context.add_callback(call.cancel)
                yield response

        return grpc.unary_stream_rpc_method_handler(relay)


class Counting(grpc.GenericRpcHandler):
    calls = 0

    def service(self, details):
        self.calls += 1
        return grpc.unary_unary_rpc_method_handler(lambda request, context: b"")


def needs(found, advice):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)


@pytest.fixture(params=["python", "node", "java"])
def command(request):
    if request.param == "node":
        needs((ROOT / "examples/node/node_modules").exists(), "run `npm ci` in examples/node")
    if request.param == "java" and not os.environ.get("JAVA_EXAMPLE"):
        pytest.skip("JAVA_EXAMPLE is not set")
    return {
        "python": [sys.executable, "examples/site_client.py"],
        "node": ["node", "examples/node/site_client.js"],
        "java": ["examples/java/run.sh"],
    }[request.param]


def test_a_client_does_not_repeat_a_call_that_is_too_large(command):
    small = grpc.server(
        ThreadPoolExecutor(4), [handler := Counting()], options=[("grpc.max_receive_message_length", 10)]
    )
    address = f"127.0.0.1:{small.add_insecure_port('127.0.0.1:0')}"
    small.start()
    try:
        ended = subprocess.run([*command, address], cwd=ROOT, capture_output=True, text=True, timeout=240)
    finally:
        small.stop(None)
    assert (ended.returncode, handler.calls, "RESOURCE_EXHAUSTED" in ended.stderr) == (1, 1, True)


def test_a_client_gets_its_plan_though_answers_are_lost_and_a_proxy_is_set(server, command):
    proxy = grpc.server(ThreadPoolExecutor(4), [handler := LosingFirstAnswers(server.channel)])
    address = f"127.0.0.1:{proxy.add_insecure_port('127.0.0.1:0')}"
    proxy.start()
    try:
        with listening_proxy() as http_proxy:
            environment = http_proxy.environment(os.environ)
            printed = subprocess.check_output(
                [*command, address], cwd=ROOT, env=environment, text=True, timeout=240
            )
        assert not http_proxy.requests
    finally:
        proxy.stop(None)
    assert re.fullmatch(r"mes-1: DUPLICATE \nmes-2: DUPLICATE \nfasten: cobot at 2\S+Z\n", printed)
    assert len(handler.calls) == 2 * len(set(handler.calls)) == 8


def shell_block(page):
    return re.search(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_grpcurl_calls(server):
    if not shutil.which("grpcurl"):
        pytest.skip("grpcurl is missing")
    script = shell_block("mes.md").replace("127.0.0.1:50051", server.address)
    printed = subprocess.check_output(["bash", "-ec", script], text=True, timeout=240)
    for expected in ('"SERVING"', "string site_id = 1", '"line-1"', '"APPLIED"', '"summary"'):
        assert expected in printed


def test_the_b2mml_commands(server, tmp_path, monkeypatch):
    def run(*arguments):
        result = CliRunner().invoke(app, arguments, env={"COTAKT_SERVER": server.address})
        assert result.exit_code == 0, (result.output, result.exception)
        return result.stdout

    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    for program, *words in filter(
        None, (shlex.split(line, True) for line in shell_block("b2mml.md").splitlines())
    ):
        words, target = (words[:-2], words[-1]) if ">" in words else (words, "printed")
        Path(target).write_text(run(*words) if program == "cotakt" else words[0])

    assert "<OperationsDefinitionID>pump<" in Path("plan.xml").read_text()
    live = {each.task: each for each in formats.read_schedule("live.xml").assignments}
    assert (len(live), live["4711/0020"].agents[:]) == (5, ["fitter-1", "cobot-1"])
    run("b2mml", "events", "examples/b2mml/performance.xml", "--out", "events.json")
    assert run("site", "report", "line", "events.json").count("duplicate") == 4
    rush = (ROOT / "examples/b2mml/orders.xml").read_text().replace("471", "481")
    Path("rush.xml").write_text(rush)
    shutil.copy("examples/b2mml/definitions.xml", ".")
    assert run("site", "report", "line", "rush.xml").count("applied") == 6
    Path("part.xml").write_text(
        re.sub(r"(?s)<SegmentRequirement>\s*<ID>00[12]0.*?</SegmentRequirement>", "", rush)
    )
    assert run("site", "report", "line", "part.xml", "--order", "none").count("duplicate") == 2
    assert "Tasks: 6, links: 4" in run("b2mml", "import", "rush.xml", "--out", "rush.xlsx")
