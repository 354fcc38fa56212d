"""The manual's examples. Those that take minutes or need other machines are parsed, and the rest are run."""

import contextlib
import io
import re
import shlex
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
import typer.main

import cotakt.v1
import cotakt_scheduler.checker
from cotakt_models.orders import expanded
from cotakt_scheduler.cli import app
from cotakt_scheduler.formats import read_problem
from cotakt_scheduler.sites.local import LocalSite
from tests.scheduler.servers import running_server

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = typer.main.get_command(app)


def blocks(page, language=""):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    return [text for kind, text in found if kind == language]


def lines(page, phrase):
    """Of the block that holds the phrase."""
    (block,) = (text for text in blocks(page) if phrase in text)
    return block.splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_has_the_options_that_it_is_shown_with(page):
    shown = "\n".join(text for text in blocks(page) + blocks(page, "sh") if "[options]" not in text)
    for line in re.findall(r"^\s*(?:\w+=\S+ )?cotakt (.*)", shown.replace("\\\n", " "), re.MULTILINE):
        command = COMMAND
        for word in shlex.split(line, comments=True):
            if word.startswith("--"):
                assert any(word in (*each.opts, *each.secondary_opts) for each in command.params), line
            elif word in getattr(command, "commands", ()):
                command = command.commands[word]
        assert command.callback and command is not COMMAND, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, (
                anchor
            )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server"), "--workers", 2) as started:
        yield started.until_serving()


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("node*", "java"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cotakt_scheduler.solving.entry.DEFAULT_TIME_LIMIT", 0.3)  # Any plan will do.


@pytest.fixture
def connected(server, clone, monkeypatch):
    monkeypatch.setenv("COTAKT_SERVER", server.address)
    yield
    server.client.delete_site("cell")


def run(*typed):
    for line in typed:
        program, *arguments = shlex.split(line, comments=True)
        if program != "cotakt":
            subprocess.run(line, shell=True, check=True)
        elif arguments != ["serve"]:
            assert not app(arguments, standalone_mode=False), line


@pytest.mark.parametrize(
    "steps",
    [
        [("docs/cli.md", "--gantt"), ("docs/cli.md", "check examples"), ("docs/cli.md", "init hospital")],
        [("docs/proficiency.md", "backtest"), ("docs/uncertainty.md", "--history")],
    ],
)
def test_the_commands_on_files(clone, steps):
    for page, phrase in steps:
        run(*lines(page, phrase))


def test_the_commands_on_a_live_site(connected, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a\n" * 10 + "y\n" * 2))
    run(*lines("docs/sites.md", "site preview"), *lines("docs/explanations.md", "site explain"))
    run(*lines("docs/quotes.md", "site quote"))
    run(*lines("docs/values.md", "values ask")[1:], *lines("docs/board.md", "--role work"))


def test_the_orders_in_the_manual(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COTAKT_SERVER", server.address)
    plant, *_, events = blocks("docs/orders.md", "yaml")
    for name, text in {"plant": plant, "events": events, "settings": "eventClock: true"}.items():
        Path(f"{name}.yaml").write_text(text)
    quantities = {task.id: task.quantity for task in expanded(read_problem("plant.yaml")).tasks}
    assert quantities == {"A7/10/setup": 0, "A7/10": 150, "A7/20": 100, "A7/20/2": 20, "A7/30": 120}
    run(
        "cotakt site create works plant.yaml --settings settings.yaml", "cotakt site report works events.yaml"
    )
    run("cotakt convert plant.yaml export.xlsx", *lines("docs/orders.md", "site sync"))
    assert [each.order.id for each in server.client.list_orders("works")] == ["A7"]


def test_the_tutorial(server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COTAKT_SERVER", server.address)
    (events,) = blocks("docs/tutorial.md", "yaml")
    Path("events.yaml").write_text(events)
    run(*"".join(blocks("docs/tutorial.md", "sh")).splitlines())

    printed = " ".join(capsys.readouterr().out.split())
    for line in "".join(blocks("docs/tutorial.md", "text")).splitlines():
        if " planned " not in line:  # Plans of equal cost may differ.
            assert " ".join(re.sub(r"^Version \d+|\.\.\.$", "", line).split()) in printed
    assert "08:45 planned order-1-test inspector" in printed
    assert all(Path(name).exists() for name in ("line.gantt.html", "line.schedule.xlsx"))


class Printed(Exception):
    """Ends an example that would watch for ever."""


def test_the_python_examples(server, connected):
    problem, start = read_problem("examples/factory.yaml"), datetime.now(UTC)
    shutil.copy("examples/factory_log.csv", "work_log.csv")
    run("cotakt proficiency fit work_log.csv")

    def show(*values):
        if values == ("stop",):
            raise Printed

    given = vars(cotakt.v1) | {"cotakt": cotakt, "cotakt_scheduler": cotakt_scheduler, "Path": Path}
    given |= {
        "problem": problem,
        "client": server.client,
        "when": start,
        "LocalSite": LocalSite,
        "events": [],
    }
    given |= {"site": cotakt.v1.Site(id="cell", definition=problem), "now": start.timestamp(), "print": show}
    on_a_site = "sites", "service", "explanations", "values", "quotes"
    for page in "files", "proficiency", "fleet", "uncertainty", *on_a_site:
        for example in blocks(f"docs/{page}.md", "python"):
            example = example.replace("127.0.0.1:50051", server.address).replace(
                "print(change", "print('stop')#"
            )
            with contextlib.suppress(Printed):
                exec(example, given | {"now": start} if page == "explanations" else dict(given))
    assert server.client.get_values("cell").planners
