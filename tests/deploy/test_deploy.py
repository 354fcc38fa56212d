"""The files in deploy/ agree with the server that they start."""

import re
import shlex
from pathlib import Path

import pytest
import typer
import yaml
from prometheus_client import REGISTRY

from cotakt_scheduler.cli import app
from cotakt_scheduler.server import metrics
from cotakt_scheduler.server.stores.redis_link import REQUIRED

DEPLOY = Path(__file__).parents[2] / "deploy"
LAST_REPLIES_SECONDS = 7


def text(name):
    return (DEPLOY / name).read_text().replace("\\\n", "")


def pod(name):
    return next(yaml.safe_load_all(text(f"kubernetes/{name}.yaml")))["spec"]["template"]["spec"]


def settings(command):
    assert command[0] == "serve"
    return typer.main.get_command(app).commands["serve"].make_context("serve", command[1:]).params


def port(address):
    return int(address.rpartition(":")[2])


SERVICES = yaml.safe_load(text("compose/compose.yaml"))["services"]
IMAGE = yaml.safe_load(re.search(r"^CMD (.*)", text("Dockerfile"), re.MULTILINE)[1])
UNIT = dict(re.findall(r"^(\w+)=(.*)", text("systemd/cotakt.service"), re.MULTILINE))


@pytest.mark.parametrize(
    ("command", "grace"),
    [
        (IMAGE, SERVICES["cotakt"]["stop_grace_period"].removesuffix("s")),
        (IMAGE, pod("cotakt")["terminationGracePeriodSeconds"]),
        (shlex.split(UNIT["ExecStart"])[1:], UNIT["TimeoutStopSec"]),
    ],
)
def test_the_server_is_guarded_and_has_time_to_drain(command, grace):
    given = settings(command)
    assert given["tls_cert"] and given["tls_key"] and given["tokens"]
    assert float(grace) > given["drain_seconds"] + LAST_REPLIES_SECONDS


def test_ports_and_variables_are_those_of_the_image(monkeypatch):
    (container,) = pod("cotakt")["containers"]
    for variables in ([each["name"] for each in container["env"]], SERVICES["cotakt"]["environment"]):
        with monkeypatch.context() as patch:
            for name in variables:
                patch.setenv(name, "3")
            given = settings(IMAGE)
        assert (given["cores"], given["redis"]) == (3, "3")
    ports = {"grpc": port(given["listen"]), "board": port(given["board"]), "metrics": port(given["metrics"])}
    assert {each["name"]: each["containerPort"] for each in container["ports"]} == ports
    assert list(map(port, SERVICES["cotakt"]["ports"])) == [ports["grpc"], ports["board"]]
    assert f"cotakt:{ports['metrics']}" in text("compose/prometheus.yml")


@pytest.mark.parametrize("command", [SERVICES["redis"]["command"], pod("redis")["containers"][0]["command"]])
def test_redis_is_durable(command):
    given = dict(zip(command[1::2], command[2::2], strict=True))
    assert {name: given[f"--{name}"] for name in REQUIRED} == REQUIRED


def test_alerts_use_metrics_that_exist():
    outcomes = {
        sample.labels["outcome"]
        for each in (metrics.PLANS, metrics.EVENTS)
        for sample in each.collect()[0].samples
    }
    watched = "|".join(re.findall(r'outcome=~?"(.*?)"', text("compose/alerts.yml")))
    assert set(watched.split("|")) <= outcomes  # From the start, or the first would not count as an increase.
    known = {sample.name for family in REGISTRY.collect() for sample in family.samples}
    assert set() < set(re.findall(r"cotakt_\w+", text("compose/alerts.yml"))) <= known
