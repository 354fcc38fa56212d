"""What the two wheels hold, and that they can be installed side by side."""

import importlib
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import google.protobuf
import pytest

ROOT = Path(__file__).parents[1]
LIBRARIES = Path(google.protobuf.__file__).parents[2]


def build_wheel(project, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    projects = {"cotakt": ROOT, "cotakt-client": ROOT / "proto"}
    return {name: build_wheel(project, tmp_path_factory.mktemp(name)) for name, project in projects.items()}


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


def test_the_wheel_holds_every_file_of_the_four_packages_and_no_other(wheels):
    files = packaged_files(wheels["cotakt"])
    assert files == source_files("proto", "models", "sim", "scheduler")
    assert {"cotakt_scheduler/gantt/assets/page.html", "cotakt/v1/problem.proto", "cotakt/py.typed"} <= files


def test_the_client_wheel_stands_alone(wheels):
    wheel = wheels["cotakt-client"]
    package = {f"cotakt_client/{name}" for name in source_files("proto")}
    assert packaged_files(wheel) == package | {"cotakt.py", "cotakt_client.pth"}
    script = "import sys, cotakt.client; print(cotakt.client.__file__, *sys.modules)"
    environment = os.environ | {"PYTHONPATH": f"{wheel}{os.pathsep}{LIBRARIES}"}
    # With -S no `.pth` file is read, as after `pip install --target`.
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], env=environment, text=True)
    assert printed.startswith(str(wheel))
    assert not {"cotakt_models", "cotakt_scheduler", "numpy"} & set(printed.split())


class Environment:
    """An empty virtual environment that borrows gRPC and protobuf from this one, but not its Cotakt."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        (self.packages,) = folder.glob("lib/*/site-packages")
        for name in "google", "grpc", "grpc_status", "typing_extensions.py":
            (self.packages / name).symlink_to(LIBRARIES / name)

    def run(self, *command):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.check_output(command, cwd=self.folder, env=variables, text=True)

    def pip(self, *arguments):
        self.run(sys.executable, "-m", "pip", "--python", self.python, "--quiet", *arguments)

    def install(self, wheel):
        self.pip("install", "--no-deps", "--no-index", "--no-compile", wheel)

    def package_folder(self):
        script = "from cotakt.client import Client; import cotakt.v1; print(cotakt.__file__)"
        return Path(self.run(self.python, "-c", script)).parent.relative_to(self.packages).as_posix()


@pytest.mark.parametrize(
    "order", [("cotakt", "cotakt-client"), ("cotakt-client", "cotakt")], ids=" then ".join
)
def test_installing_or_removing_one_wheel_leaves_the_other_working(wheels, order, tmp_path):
    (first, second), environment = order, Environment(tmp_path)
    alone = {"cotakt": "cotakt", "cotakt-client": "cotakt_client/cotakt"}
    environment.install(wheels[first])
    assert environment.package_folder() == alone[first]
    environment.install(wheels[second])
    assert environment.package_folder() == "cotakt"
    environment.pip("uninstall", "--yes", first)
    assert environment.package_folder() == alone[second]


def test_a_type_checker_finds_the_client(wheels, tmp_path):
    environment = Environment(tmp_path)
    environment.install(wheels["cotakt-client"])
    mypy = [sys.executable, "-m", "mypy", "--python-executable", environment.python]
    script = "from cotakt.v1 import Task; reveal_type(Task().id)"
    assert 'str"' in environment.run(*mypy, "-c", script)


def test_every_proto_says_where_its_code_goes_in_csharp_java_and_go():
    names = [path.stem for path in (ROOT / "proto/cotakt/v1").glob("*.proto")]
    assert "scheduler_service" in names
    for name in names:
        options = importlib.import_module(f"cotakt.v1.{name}_pb2").DESCRIPTOR.GetOptions()
        assert (name, options.csharp_namespace) == (name, "Cotakt.V1")
        assert (name, options.java_package, options.java_multiple_files) == (name, "com.cotakt.v1", True)
        assert (name, options.go_package) == (name, "cotakt/v1;cotaktv1")
