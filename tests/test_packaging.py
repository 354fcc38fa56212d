"""What the two wheels hold."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def build_wheel(project, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def source_files(*folders):
    return {
        path.relative_to(ROOT / folder).as_posix()
        for folder in folders
        for path in (ROOT / folder).glob("cotakt*/**/*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def packaged_files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def test_the_wheel_holds_every_file_of_the_four_packages_and_no_other(tmp_path):
    files = packaged_files(build_wheel(ROOT, tmp_path))
    assert files == source_files("proto", "models", "sim", "scheduler")
    assert {"cotakt_scheduler/gantt/assets/page.html", "cotakt/v1/problem.proto", "cotakt/py.typed"} <= files


def test_the_client_wheel_stands_alone(tmp_path):
    wheel = build_wheel(ROOT / "proto", tmp_path)
    assert packaged_files(wheel) == source_files("proto")
    script = "import sys, cotakt.client; print(cotakt.client.__file__, *sys.modules)"
    environment = os.environ | {"PYTHONPATH": str(wheel)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.startswith(str(wheel))
    assert not {"cotakt_models", "cotakt_scheduler", "numpy"} & set(printed.split())
