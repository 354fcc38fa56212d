"""Work logs as other programs export them."""

import pytest

from cotakt_scheduler.formats.logs.reader import read_log

CLEAN = "date,agent,type,minutes,quantity\n2027-02-03,ana,wash,20,15\n2027-02-04,ana,wash,30,20\n"


@pytest.fixture
def jobs(tmp_path):
    def read(text):
        (tmp_path / "log.csv").write_text(text, encoding="utf-8")
        return read_log(tmp_path / "log.csv").jobs

    return read


@pytest.mark.parametrize(
    "text",
    [CLEAN + "Total,,,50,35", CLEAN.replace("ana,", "ana\0\0,", 1), CLEAN.replace("20", "\uff12\uff10")],
    ids=["total", "padding", "full width"],
)
def test_it_reads_like_a_clean_one(jobs, text):
    assert [job for job in jobs(text) if not job.flaw()] == jobs(CLEAN)


def test_a_missing_quantity_is_not_one_unit_among_many(jobs):
    found = jobs(CLEAN + "2027-02-05,ana,wash,25,\n2027-02-05,ana,fold,5,")
    assert [bool(job.flaw()) for job in found] == [False, False, True, False]
