"""Small text files that stand for huge ones."""

import pytest

from cotakt.v1 import DispatchTree, Event, SiteSettings
from cotakt_models.errors import InputError
from cotakt_scheduler import formats
from cotakt_scheduler.formats.documents.files import read_messages
from cotakt_scheduler.formats.logs.reader import read_log
from cotakt_scheduler.simulation.reading import read_scenario

READERS = [formats.read_problem, formats.read_schedule, read_scenario]
READERS += [lambda path, kind=kind: read_messages(path, kind) for kind in (Event, SiteSettings, DispatchTree)]
LONG = "x" * 100_000
CHAIN = "".join(f"a{level}: &a{level} [[[[*a{level - 1}]]]]\n" for level in range(1, 300))
FILES = {
    "text.yaml": (f"name: &n {LONG}\ntasks:\n" + "- {type: *n}\n" * 10_000, "characters"),
    "key.yaml": (f"a: &n\n  ? {LONG}\n  : 1\ntasks:\n" + "- {<<: *n}\n" * 10_000, "characters"),
    "chain.yaml": (f"a0: &a0 1\n{CHAIN}", "nested deeper"),
    "deep.yaml": ("[" * 100_000, "nest"),
    "deep.json": ("[" * 100_000, "nested far deeper"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_reader_refuses_it(tmp_path, name):
    text, cause = FILES[name]
    (path := tmp_path / name).write_text(text)
    for read in READERS:
        with pytest.raises(InputError, match=cause):
            read(path)


def test_a_template_may_stand_for_many_tasks(tmp_path):
    first = f"- &t {{id: a, type: {'x' * 200}, modes: [{{duration: 1 min}}]}}\n"
    others = "".join(f"- {{<<: *t, id: t{number}}}\n" for number in range(2000))
    (path := tmp_path / "many.yaml").write_text(f"startTime: 2027-01-01\ntasks:\n{first}{others}")
    assert len(formats.read_problem(path).tasks) == 2001


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("deep.xml", "<a>" * 5000 + "</a>" * 5000, "depth"),
        ("jobs.fjs", "999999999999 2\n", "count of jobs"),
        ("machines.jsp", "1 999999999\n0 1", "count of machines"),
        ("steps.fjs", "1 1\n250000 1 1 5", "ends where"),
    ],
    ids=lambda value: value[:12],
)
def test_a_count_or_a_depth_is_refused_before_it_is_followed(tmp_path, name, text, cause):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        formats.read_problem(path)


def test_a_long_csv_cell_is_refused_by_row(tmp_path):
    (path := tmp_path / "log.csv").write_text(f"agent,type,seconds\nana,{LONG * 2},5")
    with pytest.raises(InputError, match="row 2: has a cell of over"):
        read_log(path)
