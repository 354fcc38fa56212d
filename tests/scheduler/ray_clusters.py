"""A real Ray cluster on loopback. As a program, this module is one of its nodes."""

import contextlib
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

ENVIRONMENT = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this is what keeps Ray on loopback, and from looking for its outward address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_enable_metrics_collection": "0",
}


class Cluster:
    def __init__(self, stack, folder):
        self._stack, self._folder, self.address = stack, folder, ""

    def add_node(self, cpus):
        """The first is the head, to which the programs that join attach."""
        node = subprocess.Popen(
            [sys.executable, "-m", __name__, self._folder, str(cpus), self.address],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._stack.enter_context(node)
        self._stack.callback(kill, node)
        self.address = node.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:"), self.address
        return node


def processes(node):
    return psutil.Process(node.pid).children(recursive=True)


def kill(node):
    """As a power cut would."""
    if node.poll() is None:
        for process in processes(node):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        node.kill()
        node.wait()


@contextlib.contextmanager
def running_cluster():
    os.environ.update(ENVIRONMENT)  # Also for the programs that join.
    # Not under pytest's folder, since the paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, contextlib.ExitStack() as stack:
        yield Cluster(stack, folder)


def _be_a_node(folder, cpus, head):
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    # Even with no dashboard and no usage statistics, this server would ask cloud metadata addresses.
    Node.start_api_server = lambda *arguments, **options: None
    # A node is given up after five missed checks. By default they are seconds apart.
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}
    parameters = RayParams(
        node_ip_address="127.0.0.1",
        num_cpus=int(cpus),
        num_gpus=0,
        object_store_memory=80 * 2**20,
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
        include_log_monitor=False,
        no_monitor=True,
        **({"gcs_address": head} if head else {"temp_dir": folder, "_system_config": quick}),
    )
    print(Node(parameters, head=not head, spawn_reaper=False).gcs_address, flush=True)
    sys.stdin.read()  # It closes however the tests end.


if __name__ == "__main__":
    _be_a_node(*sys.argv[1:])
