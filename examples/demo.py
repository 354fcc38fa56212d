"""Starts a service, runs simulated shifts against it over gRPC, and stops it. `make demo` runs this."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COTAKT = [sys.executable, "-m", "cotakt_scheduler"]
SHIFTS = ["ward", "--set", "days=1", "--runs", "3"]


def main(out_dir: str) -> int:
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        serve = [*COTAKT, "serve", "--listen", "127.0.0.1:0", "--workers", "2", "--data-dir", folder]
        print(
            "Starting the service. The first time, it compiles its engine for about half a minute.",
            flush=True,
        )
        with subprocess.Popen(serve, stderr=log) as server:
            try:
                address = address_of(server, Path(log.name))
                print(f"It serves on {address}. Simulating a day on a ward, three times over.\n", flush=True)
                return subprocess.call(
                    [*COTAKT, "simulate", *SHIFTS, "--server", address, "--out-dir", out_dir]
                )
            finally:
                server.terminate()


def address_of(server: subprocess.Popen[bytes], log: Path) -> str:
    while not (serving := re.search(r"Serving on (\S+)\.", log.read_text())):
        if server.poll() is not None:
            sys.exit(f"The service did not start:\n{log.read_text()}")
        time.sleep(0.1)
    return serving[1]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] if len(sys.argv) > 1 else "."))
