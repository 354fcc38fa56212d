"""What the two wheels hold."""

import importlib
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


def test_every_proto_says_where_its_code_goes_in_csharp_java_and_go():
    names = [path.stem for path in (ROOT / "proto/cotakt/v1").glob("*.proto")]
    assert "scheduler_service" in names
    for name in names:
        options = importlib.import_module(f"cotakt.v1.{name}_pb2").DESCRIPTOR.GetOptions()
        assert (name, options.csharp_namespace) == (name, "Cotakt.V1")
        assert (name, options.java_package, options.java_multiple_files) == (name, "com.cotakt.v1", True)
        assert (name, options.go_package) == (name, "cotakt/v1;cotaktv1")
