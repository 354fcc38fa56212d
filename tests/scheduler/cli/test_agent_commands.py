"""`cotakt agent` and `cotakt fleet`, as far as they need no server."""

import contextlib
import socket
import sqlite3
import threading
from pathlib import Path

import pytest

from cotakt.v1 import RadioMessage
from cotakt_models.errors import InputError
from cotakt_scheduler.fleet.radio import decode, encode
from cotakt_scheduler.fleet.runtime import sender
from cotakt_scheduler.fleet.runtime.datagrams import Authenticator
from cotakt_scheduler.fleet.runtime.journal import Journal
from tests.scheduler.fleet.floors import START, delivery

CELL, ROBOTS = (Path("examples", name).resolve() for name in ("fleet.yaml", "robots/robots.yaml"))
KEY = b"k" * 32


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ("arm-1 --key short --body x:y", "must hold at least 32 bytes"),
        ("arm-1 --key key", "one of --robots, --body and --simulate"),
        ("arm-1 --key key --body no_such:thing", "cannot load"),
        ("arm-1 --key key --body builtins:str", 'has no "joins"'),
        ("arm-1 --key key --body x:y --peer 7600", "is not HOST:PORT"),
        ("arm-1 --key key --body x:y --lease 5", "--lease"),
        (f"arm-9 --key key --simulate {CELL}", 'the agent "arm-9"'),
        (f"tug-1 --key key --robots {ROBOTS}", "needs --broker"),
        (f"tug-9 --key key --robots {ROBOTS} --broker mqtt://127.0.0.1:1", 'has no robot "tug-9"'),
    ],
)
def test_bad_input_is_named(cotakt, arguments, fault):
    Path("key").write_bytes(KEY)
    Path("short").write_text("k" * 31 + "\n")
    status, _, error = cotakt(
        "agent", "cell", *arguments.split(), "--listen=127.0.0.1:0", "--peer=127.0.0.1:0"
    )
    assert status == 2 and fault in error


def test_a_journal_keeps_what_is_committed_and_is_one_agents_alone(tmp_path):
    with contextlib.closing(Journal(path := tmp_path / "journal")) as journal:
        journal.update(kept=b"1", dropped=b"2")
        journal.commit()
        del journal["dropped"]
        journal.commit()
        journal["lost"] = b"3"
        with pytest.raises(InputError, match="already running"):
            Journal(path)
    with contextlib.closing(Journal(path)) as journal:
        assert journal == {"kept": b"1"} and not path.stat().st_mode & 0o077
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="has layout 99"):
        Journal(path)


def test_a_sender_never_names_a_second_robot_for_a_job_that_is_in_doubt():
    def answer_once():
        data, source = robot.recvfrom(60_000)
        request = decode(signer.verify(data, now := int.from_bytes(data[:6]) / 1000)).submission
        robot.sendto(signer.sign(encode(RadioMessage(sender="tug", answer={"id": request.id})), now), source)

    with socket.socket(type=socket.SOCK_DGRAM) as robot:
        robot.bind(("127.0.0.1", 0))
        signer, job = (
            Authenticator(KEY, "cell", 5),
            ("cell", delivery("one", START), KEY, [robot.getsockname()]),
        )
        threading.Thread(target=answer_once, daemon=True).start()
        with pytest.raises(sender.UnconfirmedError, match="via tug only"):
            sender.submit(*job, seconds=2)
        with pytest.raises(sender.NotTakenError):
            sender.submit(*job, seconds=0.1)


def test_jobs_too_large_for_a_robot_to_read_are_refused_however_well_they_deflate():
    with pytest.raises(InputError, match="too large for one datagram"):
        sender.submit("cell", delivery("one", START, type="x" * 2**20), KEY, [], seconds=0)
