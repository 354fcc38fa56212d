from pathlib import Path

from tests.support import clinic_log


def test_a_log_becomes_a_scenario_that_is_simulated_and_validated(cotakt):
    clinic_log.write(Path("clinic.csv"), clinic_log.visits(days=23), delimiter=";")
    built = cotakt("model", "build", "clinic.csv", "--no-calibrate", "--runs", "2")
    assert "held out" in built.out and "Time to consultation, median" in built.out
    assert Path("clinic.validation.html").exists()
    assert (
        cotakt(
            "simulate",
            "clinic.yaml",
            "--policy",
            "rule",
            "--runs",
            "1",
            "--set",
            "days=2",
            "--processes",
            "1",
        ).status
        == 0
    )

    text = Path("clinic.yaml").read_text()
    refused = cotakt("model", "build", "clinic.csv")
    assert refused.status == 2 and "--force" in refused.err and Path("clinic.yaml").read_text() == text

    Path("clinic.yaml").write_text(text.replace("count: 2\n", "count: 6\n"))
    checked = cotakt("model", "validate", "clinic.yaml", "clinic.csv", "--replay", "--runs", "2")
    assert checked.status == 1 and "The wait before consultation" in checked.out
