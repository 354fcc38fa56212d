"""Real small or read-only file systems, in a mount namespace that ends with the test."""

import contextlib
import subprocess
from pathlib import Path

import pytest


class Mounts:
    def __init__(self, pid):
        self._launcher = ["nsenter", "--target", str(pid), "--user", "--mount", "--preserve-credentials"]
        self.pid, self._root = pid, Path(f"/proc/{pid}/root")

    def run(self, *command, **options):
        return subprocess.run(
            [*self._launcher, *map(str, command)], capture_output=True, text=True, **options
        )

    def seen_from_outside(self, path):
        return self._root / path.relative_to("/")

    def add_disk(self, folder, mib):
        folder.mkdir()
        self.run("mount", "-t", "tmpfs", "-o", f"size={mib}m", "tmpfs", folder, check=True)

    def make_read_only(self, folder):
        self.run("mount", "--bind", "-o", "ro", folder, folder, check=True)

    def fill(self, folder):
        """Leaves no byte free, and returns the file that does so."""
        filler = self.seen_from_outside(folder) / "filler"
        with pytest.raises(OSError, match="No space"), filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))
        return filler


@contextlib.contextmanager
def own_mounts():
    holder = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", "echo ready; cat"]
    try:
        process = subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except FileNotFoundError:
        pytest.skip("unshare is missing")
    with process:
        if not process.stdout.readline():
            pytest.skip("this system allows no mount namespace")
        yield Mounts(process.pid)
