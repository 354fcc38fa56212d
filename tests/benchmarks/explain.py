"""Explanations and the board on a real server, with generated sites that are worked through and upset."""

import argparse
import contextlib
import statistics
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

import numpy as np

from cotakt.v1 import News, Site, Trial
from cotakt_sim.generators import factory, hospital
from tests.benchmarks.report import console, run_parts
from tests.scheduler.browsers import chromium
from tests.scheduler.servers import running_server
from tests.support.shifts import KINDS, WHY, WHY_NOT, Shift

TARGETS = {
    "faithful_share": (1, None),
    "questions": (500, None),
    "why_p95_ms": (None, 50),
    "why_not_p95_ms": (None, 1000),
    "board_first_paint_ms": (None, 1000),
}
MOVES = 20_000  # The effort of a trial on a site with default settings.
EACH_VERSION = [*KINDS, *WHY, "why_start", "changed_for_one"]


@contextlib.contextmanager
def served():
    with tempfile.TemporaryDirectory() as folder, running_server(Path(folder), "--workers", 2) as server:
        yield server.until_serving()


def ask(client, shift, kind):
    """The answer, its milliseconds, and what confirms it."""
    question, confirm = shift.question(kind)
    began = time.perf_counter()
    answer = client.explain(shift.id, question)
    return answer, 1000 * (time.perf_counter() - began), confirm


def faithfulness(options):
    sites = [
        (make, size, rules) for make in (factory, hospital) for size in (80, 200) for rules in (False, True)
    ]
    asked, failed, outcomes = Counter(), Counter(), Counter()
    with served() as server:
        for seed, (make, size, rules) in enumerate(sites, options.seed):
            shift = Shift(server.client, make(size, seed, all_rules=rules, shared=seed % 3 == 0), seed, MOVES)
            for _ in range(options.versions):
                shift.advance()
                for kind in EACH_VERSION:
                    answer, _, confirm = ask(server.client, shift, kind)
                    asked[kind] += 1
                    outcomes.update(Trial.Verdict.Name(trial.verdict) for trial in answer.trials)
                    outcomes.update(News.Kind.Name(news.kind) for news in answer.news)
                    try:
                        confirm(answer)
                    except AssertionError:
                        failed[kind] += 1
                        console.print(
                            f"Not confirmed on {shift.id}, {kind}: {answer.sentence}",
                            traceback.format_exc(-1)[:700],
                        )
    console.print(", ".join(f"{kind} {asked[kind] - failed[kind]}/{asked[kind]}" for kind in asked))
    console.print(", ".join(f"{name.lower()} {count}" for name, count in sorted(outcomes.items())))
    return {"faithful_share": 1 - failed.total() / asked.total(), "questions": asked.total()}


def speed(options):
    """A third of the why questions are the first on their version, and so find nothing prepared."""
    times = {"why": [], "why_not": [], "why_changed": []}
    with served() as server:
        for seed, make in enumerate((factory, hospital), options.seed):
            shift = Shift(server.client, make(1000, seed, shared=make is hospital), seed, MOVES)
            for _ in range(options.versions + 1):
                shift.advance()
                for name, kinds in zip(
                    times, ([*WHY, "why_start"], WHY_NOT, ["changed_for_one"]), strict=True
                ):
                    times[name] += [ask(server.client, shift, kind)[1] for kind in kinds]
    for name, each in times.items():
        console.print(
            f"{name}: {len(each)} questions, median {np.median(each):.0f} ms, most {max(each):.0f} ms"
        )
    return {f"{name}_p95_ms": float(np.percentile(each, 95)) for name, each in times.items()}


def board(options):
    """From navigation to the frame after the chart is drawn, each time with an empty cache and a new plan."""
    site = Site(id="plant", definition=factory(2000, options.seed), settings={"event_clock": True})
    site.settings.iteration_limit, paints, frames = MOVES, [], []
    with served() as server, chromium() as browser:
        url = server.logged(r"The board is at (\S+/)")
        for number in range(5):
            site.id = f"plant-{number}"
            server.client.wait_for_schedule(site.id, server.client.create_site(site).revision)
            with browser.new_context(viewport={"width": 1600, "height": 900}) as context:
                page = context.new_page()
                page.goto(f"{url}#site={site.id}")
                page.locator(".chart[data-tasks='2000']").wait_for()
                paints.append(page.evaluate("performance.getEntriesByName('chart painted')[0].startTime"))
                frames += page.evaluate(SCROLLING)
    return {
        "board_first_paint_ms": statistics.median(paints),
        "board_frame_p95_ms": np.percentile(frames, 95),
    }


SCROLLING = """async () => {
  const scroller = document.querySelector(".scroller"), times = [];
  for (let frame = 0; frame < 60; frame++) {
    scroller.scrollBy(7, 40);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--versions", type=int, default=5, help="that are asked about on each site")
    run_parts("explain", {"faithfulness": faithfulness, "speed": speed, "board": board}, TARGETS, parser)
