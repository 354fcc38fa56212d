"""The example in docs/python.md runs as it stands."""

import re
from pathlib import Path


def test_the_example_prints_its_plan(capsys):
    page = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, flags=re.DOTALL)[1], {})
    assert capsys.readouterr().out.splitlines() == [
        "prepare ['fitter'] 2027-01-04 06:00:00+00:00",
        "join ['fitter', 'cobot'] 2027-01-04 06:05:00+00:00",
    ]
