import subprocess
import sys
from pathlib import Path

from cotakt_models.planning.architecture import SWEEP
from cotakt_models.planning.weights import SHIPPED, load, sweep_of
from cotakt_scheduler.formats import write_problem
from cotakt_sim.generators import factory
from cotakt_sim.generators.varied_work import day_surgery


def test_fine_tuning_judges_on_held_out_problems_and_its_weights_can_be_planned_with(cotakt):
    for number in range(8):
        write_problem((factory, day_surgery)[number % 2](20, number), f"days/{number}.json")
    cotakt("solve", "days/0.json", "--solver", "rule", "--out-dir", "days")
    status, out, err = cotakt("train", "--on", "days", "--steps", "2", "--out", "new/mine.safetensors")
    assert status == 0
    assert "Learning from 6 problems" in out and "On 2 held-out problems" in out and "step 2 of 2" in err
    assert [path.name for path in Path("new").iterdir()] == ["mine.safetensors"]
    tuned, shipped = load(Path("new/mine.safetensors")), load(SHIPPED)
    for new, old in (tuned.dispatch, shipped.dispatch), (tuned.plan, shipped.plan):
        assert any((new[name] != old[name]).any() for name in old)
    status, out, _ = cotakt("solve", "days/1.json", "--solver", "gnn", "--model", "new/mine.safetensors")
    assert (status, "gnn" in out, "Warning" in out) == (0, True, False)


def test_training_from_scratch_writes_a_model(cotakt):
    assert cotakt("train", "--steps", "1").status == 0
    weights = load(Path("planner.safetensors"))
    assert sweep_of(weights.dispatch) == SWEEP and weights.passes_messages
    assert not list(Path().glob("*.checkpoint"))


def test_too_few_problems_and_a_spoilt_checkpoint_are_refused(cotakt):
    status, _, err = cotakt("train", "--on", "steps.json")
    assert (status, "at least 8" in err) == (2, True)
    Path("planner.1.checkpoint").write_text("notes")
    status, _, err = cotakt("train", "--steps", "1")
    assert (status, "planner.1.checkpoint: is not a checkpoint" in err) == (2, True)


def test_a_missing_model_is_named_in_the_summary(cotakt):
    status, out, _ = cotakt(
        "solve", "steps.json", "--solver", "gnn", "--model", "gone.safetensors", "--format", "xlsx"
    )
    assert (status, "gone.safetensors cannot be read" in out) == (0, True)
    assert cotakt("check", "steps.json", "steps.schedule.xlsx").status == 0


def test_planning_with_the_model_does_not_import_torch():
    program = (
        "import sys, cotakt_scheduler, cotakt_sim.generators as g;"
        "print(cotakt_scheduler.solve(g.factory(20, 0), solver='gnn').solver, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["5", "False"]
