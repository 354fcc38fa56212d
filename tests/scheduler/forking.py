"""Forks servers and workers from one process that has loaded the libraries and the kernels.

Loading takes each new worker about five seconds, and the tests start over a hundred. A fork runs the same
program, with the arguments, folder and environment that a new process would have. As a program, this module
is the process that is forked.
"""

import asyncio
import contextlib
import ctypes
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from unittest import mock

_ADDRESS = "COTAKT_TEST_TEMPLATE"
_PRELOADED = "cli", "server.service.server", "workers.resident_sites", "workers.simulation_request"
_first_use = []


def can_fork():
    return _ADDRESS in os.environ


@contextlib.contextmanager
def template():
    """Allows forks. The process to fork starts with the first of them, unaffected by what a test sets."""
    # Not under pytest's folder, since a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        os.environ[_ADDRESS] = address = f"{folder}/socket"
        listener = stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        options = {"cwd": Path(__file__).parents[2], "env": dict(os.environ), "stdin": subprocess.PIPE}

        def start():
            command = [sys.executable, "-m", __name__, str(listener.fileno())]
            stack.enter_context(subprocess.Popen(command, pass_fds=[listener.fileno()], **options))
            listener.close()  # So that a fork fails, rather than waits, if that process does.

        _first_use.append(start)
        yield


class Fork:
    """Runs `python -m` with these arguments, like a `Popen`. `files` are its input, output and errors.

    It sees the file systems that the process with the id `beside` does, if one is given.
    """

    def __init__(self, arguments, files, cwd=".", beside=None):
        while _first_use:
            _first_use.pop()()
        with socket.socket(socket.AF_UNIX) as line:
            line.connect(os.environ[_ADDRESS])
            socket.send_fds(line, [b"."], files)
            request = [[*map(str, arguments)], str(Path(cwd).resolve()), dict(os.environ), beside]
            line.sendall(json.dumps(request).encode() + b"\n")
            replies = line.makefile()
        self.pid, self.ended = int(replies.readline()), Future()
        self.ended.set_running_or_notify_cancel()

        def follow():
            with replies:
                self.ended.set_result(int(replies.readline()))

        threading.Thread(target=follow, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.wait()

    def poll(self):
        return self.ended.result() if self.ended.done() else None

    def wait(self, timeout=None):
        return self.ended.result(timeout)

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


class _AsyncFork(Fork):
    returncode = property(Fork.poll)

    async def wait(self):
        return await asyncio.wrap_future(self.ended)


def forked_workers():
    """A context for a pool of workers in the tests' own process."""
    spawn = _create_fork_exec if can_fork() else asyncio.create_subprocess_exec
    return mock.patch("asyncio.create_subprocess_exec", spawn)


async def _create_fork_exec(*command, stdin, stdout):
    """In place of `asyncio.create_subprocess_exec`, for workers."""
    (orders, their_input), (replies, their_output) = socket.socketpair(), socket.socketpair()
    with their_input, their_output:
        fork = _AsyncFork(
            command[command.index("-m") + 1 :], [their_input.fileno(), their_output.fileno(), 2]
        )
    _, fork.stdin = await asyncio.open_unix_connection(sock=orders)
    fork.stdout, fork.keeps_stdout_open = await asyncio.open_unix_connection(sock=replies)
    return fork


def _load():
    from cotakt_models.proficiency.filtering import kalman
    from cotakt_scheduler.solving import warm_up

    for name in _PRELOADED:
        importlib.import_module(f"cotakt_scheduler.{name}")
    warm_up(risk=True)
    kalman()
    asyncio.create_subprocess_exec = _create_fork_exec
    gc.freeze()


def _fork_for_each_caller(listener):
    """Returns only in the forks, with the caller's connection. Its input closes however the tests end."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with listener:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            line, _ = listener.accept()
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return line
            line.close()
    os._exit(0)


def _run(line):
    """Forks once more, so that a parent is left to report the exit status."""
    with line, line.makefile("rw", buffering=1) as caller:
        _, files, *_ = socket.recv_fds(line, 1, 3)
        arguments, folder, environment, beside = json.loads(caller.readline())
        if pid := os.fork():
            for file in files:
                os.close(file)
            with contextlib.suppress(OSError):
                print(pid, file=caller, flush=True)
                print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), file=caller, flush=True)
            os._exit(0)
    for standard, file in enumerate(files):
        os.dup2(file, standard)
        os.close(file)
    for kind in ("user", "mnt") if beside else ():
        with Path(f"/proc/{beside}/ns/{kind}").open() as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    gc.disable()
    _load()
    gc.enable()
    _run(_fork_for_each_caller(socket.socket(fileno=int(sys.argv[1]))))
