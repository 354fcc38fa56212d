"""How callers reach a real server, which of its refusals they repeat, and how their tokens end."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from cotakt import v1
from cotakt.client import Client, InvalidRequestError, may_retry
from cotakt_scheduler.server.service.access import Access, AccessRole, issue, revoke
from tests.scheduler.proxies import VARIABLES, listening_proxy
from tests.scheduler.servers import COMMAND, running_server, wait_until
from tests.support.builder import problem, robot, task
from tests.support.events import event, site

Code = grpc.StatusCode
WORK = problem([robot("R")], [task("A", 10, "R", location="dock")], locations=[{"id": "dock"}])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    token = issue(folder / "tokens", "all", AccessRole, ["*"])
    limits = "--max-request-mib 1 --max-sites 1 --max-watchers 1"
    options = f"--workers 1 --tokens tokens --metrics 127.0.0.1:0 {limits}"
    with running_server(folder, *options.split()) as running, Client(running.address, token=token) as client:
        running.token, running.tokens, running.client = token, folder / "tokens", client
        client.wait_for_schedule("plant", client.create_site(site(WORK)).revision)
        yield running


@pytest.fixture(params=VARIABLES)
def proxy(request, monkeypatch):
    with listening_proxy() as proxy:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv(request.param, proxy.url)
        yield proxy


def refusal(call, *arguments):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments)
    return caught.value.code(), may_retry(caught.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "dns:///localhost", "ipv4:127.0.0.1"])
def test_no_proxy_comes_between_a_client_and_loopback(server, proxy, host):
    address = server.address.replace("127.0.0.1", host)
    with Client(address, token=server.token, retry_seconds=0) as client:
        assert client.get_site("plant").id == "plant"
    with Client(address, tls=True, retry_seconds=0) as client:
        assert refusal(client.list_sites) == (Code.UNAVAILABLE, True)  # The server has no TLS.
    assert not proxy.requests


def test_a_call_over_tls_to_another_address_uses_the_proxy(server, proxy):
    address = server.address.replace("127.0.0.1", "0.0.0.0")
    with Client(address, token="secret", tls=True, retry_seconds=0) as client:
        refusal(client.list_sites)
    assert proxy.requests[0].startswith(f"CONNECT {address}".encode())
    assert b"secret" not in b"".join(proxy.requests)


def test_the_commands_use_no_proxy_on_loopback(server):
    with listening_proxy() as proxy:
        environment = proxy.environment(os.environ) | {"COTAKT_TOKEN": server.token}
        command = [*COMMAND, "site", "--server", server.address, "list"]
        assert "plant" in subprocess.check_output(command, env=environment, text=True)
    assert not proxy.requests


def test_a_call_that_is_too_large_is_bad_input(server):
    large = [event("task_overridden", 0, str(n), task="A", reason="x" * 400_000) for n in range(3)]
    with pytest.raises(InvalidRequestError, match="over the limit of 1 MiB"):
        server.client.preview_change("plant", large)
    results = server.client.report_events("plant", large).results  # The client sends these apart.
    assert [result.id for result in results] == ["0", "1", "2"]


def test_grpcs_own_refusal_of_a_huge_call_is_not_repeated(server):
    huge = v1.Site(id="x" * 194 * 2**20)
    with Client(server.address, token=server.token, retry_seconds=float("inf")) as client:
        assert refusal(client.update_site, huge) == (Code.RESOURCE_EXHAUSTED, False)


def test_a_busy_server_says_to_retry_and_a_full_one_does_not(server):
    assert refusal(server.client.create_site, site(WORK, "second")) == (Code.FAILED_PRECONDITION, False)
    next(first := server.client.watch_schedule("plant"))
    with Client(server.address, token=server.token, retry_seconds=0) as impatient:
        assert refusal(next, impatient.watch_schedule("plant")) == (Code.RESOURCE_EXHAUSTED, True)
    with ThreadPoolExecutor(1) as thread:
        refused = 'cotakt_calls_total{code="RESOURCE_EXHAUSTED",method="WatchSchedule"}'
        second = thread.submit(next, server.client.watch_schedule("plant"))
        wait_until(lambda: server.metric(refused) > 2)
        first.close()
        assert second.result().reset


def test_tokens_follow_their_file_with_no_signal_and_a_failure_is_loud(server):
    def is_known():
        try:
            return bool(guest.list_sites())
        except grpc.RpcError as error:
            assert error.code() == Code.UNAUTHENTICATED
            return False

    with Client(server.address, token=issue(server.tokens, "guest", [AccessRole.READ], ["*"])) as guest:
        wait_until(is_known, 30)
        away = server.tokens.rename(server.tokens.with_name("away"))
        revoke(away, "guest")
        server.logged(r'"ERROR".*(old tokens still stand)')
        assert is_known() and server.metric("cotakt_tokens_stale") == 1
        away.rename(server.tokens)
        wait_until(lambda: not is_known(), 30)
        assert server.metric("cotakt_tokens_stale") == 0


def test_tokens_issued_at_once_do_not_undo_a_revocation(tmp_path):
    issue(file := tmp_path / "tokens", "old", [AccessRole.READ], ["*"])
    with ThreadPoolExecutor(9) as threads:
        issued = [threads.submit(issue, file, str(n), [AccessRole.READ], ["*"]) for n in range(8)]
        threads.submit(revoke, file, "old").result()
    assert [Access(file).identify(f"Bearer {each.result()}").name for each in issued] == list("01234567")
    assert '"old"' not in file.read_text()
