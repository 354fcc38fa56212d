"""What `cotakt bridge` refuses, and its connection to a broker with TLS and a password."""

import contextlib
import json
import subprocess
import threading

import pytest

from cotakt.v1 import Site
from cotakt_models.errors import InputError
from cotakt_scheduler.bridge.broker import Broker, BrokerError, BrokerOptions
from cotakt_scheduler.bridge.settings import Settings, mismatches, read_settings
from cotakt_scheduler.bridge.states import State, read_message
from cotakt_scheduler.cli import app
from examples.robots import demo
from tests.scheduler.bridge.brokers import running_mosquitto
from tests.scheduler.bridge.vehicles import Vehicle
from tests.scheduler.bridge.wards import hospital
from tests.scheduler.servers import wait_until

ROBOTS = demo.HERE / "robots.yaml"
TUG = "robots:\n  tug-1: {manufacturer: M, serialNumber: 007, version: 2.1.0}\n"


def test_a_broker_with_tls_and_a_password_takes_only_the_right_ones(tmp_path):
    for command in (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
        "-subj /CN=broker -addext subjectAltName=IP:127.0.0.1",
        "mosquitto_passwd -b -c passwords cotakt sesame",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    options = [f"cafile {cert}", f"certfile {cert}", f"keyfile {key}", "require_certificate true"]
    with running_mosquitto(tmp_path, [*options, f"password_file {tmp_path / 'passwords'}"]) as mosquitto:
        right = BrokerOptions(f"mqtts://127.0.0.1:{mosquitto.port}", "cotakt", "sesame", cert, cert, key)

        def opened(options):
            with contextlib.closing(broker := Broker(options, "cotakt-test", ["tug"], threading.Event())):
                broker.open()
                broker.publish("tug/state", b"{}")
                return wait_until(broker.take, seconds=30)

        assert opened(right) == [("tug/state", b"{}", False)]
        for change, why in [
            ({"password": "wrong"}, "Not authorized"),
            ({"ca_cert": None}, "not trusted"),
            ({"url": f"mqtts://localhost:{mosquitto.port}"}, "not trusted"),
        ]:
            with pytest.raises(BrokerError, match=why):
                opened(right._replace(**change))


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (BrokerOptions("mqtt://broker.invalid"), "has no TLS"),
        (BrokerOptions("mqtt://broker.invalid", "a", "secret", allow_plain=True), "in the clear"),
        (BrokerOptions("mqtts://a:secret@broker.invalid"), "has a login"),
        (BrokerOptions("mqtts://broker.invalid", password="secret"), "--username"),
        (BrokerOptions("mqtts://broker.invalid:99999"), "is not mqtts://"),
        (BrokerOptions("broker.invalid:1883"), "is not mqtts://"),
        (BrokerOptions("mqtt://127.0.0.1", ca_cert=ROBOTS), "must begin with mqtts://"),
        (BrokerOptions("mqtts://127.0.0.1", ca_cert=ROBOTS), "is no PEM certificate"),
    ],
)
def test_unsafe_and_wrong_options_are_refused_before_any_connection(options, why):
    with pytest.raises(InputError, match=why) as refusal:
        options.address()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("[]", "must be an object"),
        (TUG.replace("2.1.0", "1.1.0"), "robots.tug-1.version: .*'2.0.0'"),
        (TUG.replace("007", "a/b"), "robots.tug-1.serialNumber: .*MQTT topic"),
        (TUG + TUG[8:], "robots: has a key twice"),
        (TUG + "baseNode: 2", "baseNode: is not a known field"),
        (TUG + "retrySeconds: nan", "retrySeconds"),
    ],
)
def test_a_fault_in_the_robots_file_is_named(tmp_path, text, why):
    (path := tmp_path / "robots.yaml").write_text(text)
    with pytest.raises(InputError, match=f"robots.yaml.*{why}"):
        app(["bridge", "ward", str(path), "--broker", "mqtts://no:login@"], standalone_mode=False)


def test_ids_stay_text_and_numbers_become_numbers(tmp_path):
    parameters = "{height: 0.4, loadId: 12, code: 007, slow: true, huge: 1e999}"
    (path := tmp_path / "robots.yaml").write_text(f"{TUG}stations: {{lab: {{parameters: {parameters}}}}}")
    settings = read_settings(path)
    assert settings.robots["tug-1"].prefix == "uagv/v2/M/007"
    expected = {"height": 0.4, "loadId": "12", "code": "007", "slow": True, "huge": "1e999"}
    assert settings.stations["lab"].parameters == expected


def test_a_file_that_does_not_fit_the_site_is_refused():
    robot = {"manufacturer": "M", "serialNumber": "1", "version": "2.0.0"}
    given = {"robots": {"tug-1": robot | {"home": "roof"}, "tug-9": robot}, "maps": {"second": "b"}}
    site = Site(id="ward", definition=hospital(["tug-1"]), settings={"event_clock": True})
    fields = [each.field for each in mismatches(Settings.model_validate(given), site)]
    assert fields == ["", "robots.tug-1", "robots.tug-1.home", "robots.tug-9", "robots.tug-9", "maps.second"]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"orderUpdateId": -1}, "orderUpdateId"),
        ({"nodeStates": [{"nodeId": "n", "sequenceId": 0, "released": True}] * 2001}, "nodeStates"),
        ({"agvPosition": {"x": float("nan")}}, "agvPosition.x"),
        ({"errors": None}, "errors"),
        ({"information": "x" * 2**20}, "has over 1,048,576 bytes"),
        (b"[" * 100_000, "Invalid JSON"),
        (b"\xff", "Invalid JSON"),
    ],
    ids=range(7),
)
def test_a_bad_state_is_refused_with_its_field(change, why):
    state = Vehicle(read_settings(ROBOTS).robots["tug-1"], hospital([]).locations[0], 1).news(0)
    error = {"errorType": "e", "errorLevel": "WARNING", "errorDescription": None, "errorReferences": None}
    listed = {"errorReferences": [{"referenceKey": "orderId", "referenceValue": "o"}]}
    state |= {"paused": None, "errors": [error, error | listed]}
    assert read_message(State, json.dumps(state).encode()).errors[1].reference("orderId") == "o"
    with pytest.raises(ValueError, match=why):
        read_message(State, change if isinstance(change, bytes) else json.dumps(state | change).encode())
