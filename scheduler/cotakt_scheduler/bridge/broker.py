"""The connection to the MQTT broker, which is made again whenever it breaks."""

import logging
import ssl
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

from cotakt_models.validation.suggestions import quote
from cotakt_scheduler.bridge.states import LARGEST_MESSAGE
from cotakt_scheduler.formats.files import refusal
from cotakt_scheduler.support.addresses import is_loopback

log = logging.getLogger("cotakt.bridge")
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_TOPICS = {"connection": 1, "factsheet": 0, "state": 0}  # With their qualities of service.
_KEEP_ALIVE, _FIRST_ANSWER = 15, 30


class BrokerError(RuntimeError):
    """The first connection failed."""


class BrokerOptions(NamedTuple):
    url: str
    username: str | None = None
    password: str | None = None
    ca_cert: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    allow_plain: bool = False

    def address(self) -> tuple[str, int, ssl.SSLContext | None]:
        """Raises InputError for options that are unsafe or do not go together."""
        if "@" in self.url:
            raise refusal("has a login; give --username, and the password in a file", "--broker")
        try:
            url = urlsplit(self.url)
            host, port = url.hostname or "", url.port or _PORTS[url.scheme]
            is_valid = (
                host.encode("idna") and url.scheme in _PORTS and url.path in ("", "/") and url.port != 0
            )
        except (ValueError, KeyError):
            is_valid = False
        if not is_valid:
            raise refusal(f"{quote(self.url)} is not mqtts://HOST[:PORT] or mqtt://HOST[:PORT]", "--broker")
        if self.password and not self.username:
            raise refusal("is needed with a password", "--username")
        if url.scheme == "mqtts":
            return host, port, self._tls()
        if self.ca_cert or self.cert or self.key:
            raise refusal("must begin with mqtts:// if certificates are given", "--broker")
        if host != "localhost" and not is_loopback(host):
            if self.password:
                raise refusal(f"the password would travel to {host} in the clear; use mqtts://", "--broker")
            if not self.allow_plain:
                raise refusal(
                    "has no TLS, so others could steer; use mqtts:// or give --allow-plain", "--broker"
                )
        return host, port, None

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca_cert)
        except OSError as error:
            raise refusal(f"{self.ca_cert} is no PEM certificate ({error})", "--broker-ca-cert") from None
        if self.key and not self.cert:
            raise refusal("is needed with --broker-key", "--broker-cert")
        try:
            if self.cert:
                context.load_cert_chain(self.cert, self.key, password=b"")
        except OSError as error:
            cause = f"must be a PEM certificate, with its unencrypted key ({error})"
            raise refusal(cause, "--broker-cert") from None
        return context


class Received(NamedTuple):
    topic: str
    payload: bytes
    is_retained: bool


class Broker:
    """Only the latest message of each topic is kept, so no robot can fill the memory or crowd out others."""

    def __init__(
        self, options: BrokerOptions, name: str, prefixes: Iterable[str], news: threading.Event
    ) -> None:
        self._host, self._port, tls = options.address()
        self._topics = {f"{each}/{last}": qos for each in prefixes for last, qos in _TOPICS.items()}
        self._news, self._lock, self._inbox = news, threading.Lock(), dict[str, Received]()
        self._answered, self._failure, self._is_closing = threading.Event(), "", False
        self.connections = 0  # How often it has subscribed.
        self._client = mqtt.Client(CallbackAPIVersion.VERSION2, name, clean_session=True)
        if tls:
            self._client.tls_set_context(tls)
        if options.username:
            self._client.username_pw_set(options.username, options.password)
        self._client.reconnect_delay_set(1, 5)
        self._client.on_connect, self._client.on_disconnect = self._on_connect, self._on_disconnect
        self._client.on_subscribe, self._client.on_message = self._on_subscribe, self._on_message

    def open(self) -> None:
        """Raises BrokerError, since a wrong address or password does not mend itself."""
        try:
            self._client.connect(self._host, self._port, _KEEP_ALIVE)
            self._client.loop_start()
            failure = self._failure if self._answered.wait(_FIRST_ANSWER) else "it does not answer"
        except ssl.SSLCertVerificationError as error:
            failure = f"its certificate is not trusted ({error.verify_message}); see --broker-ca-cert"
        except OSError as error:
            failure = str(error)
        if failure:
            raise BrokerError(f"the broker at {self._host}:{self._port}: {failure}")

    def close(self) -> None:
        self._is_closing = True
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic: str, payload: bytes) -> None:
        """At most once, as the standard has it. Nothing is queued, so no order arrives out of date."""
        if self._client.is_connected():
            self._client.publish(topic, payload, qos=0)

    def take(self) -> list[Received]:
        with self._lock:
            inbox, self._inbox = self._inbox, {}
        return list(inbox.values())

    def _on_connect(self, client: mqtt.Client, _data: Any, _flags: Any, code: Any, _properties: Any) -> None:
        if code.is_failure:
            self._fail(f"it refuses the connection: {code}")
        else:
            client.subscribe(list(self._topics.items()))

    def _on_subscribe(self, _client: Any, _data: Any, _id: int, codes: list[Any], _properties: Any) -> None:
        refused = [topic for topic, code in zip(self._topics, codes, strict=False) if code.is_failure]
        if refused := [topic for topic in refused if not topic.endswith("/factsheet")]:
            self._fail(f"it refuses a subscription to {refused[0]}")
        else:
            log.info("Connected to the broker at %s:%d", self._host, self._port)
            self._failure = ""
        self.connections += 1
        self._answered.set()
        self._news.set()

    def _on_disconnect(self, _client: Any, _data: Any, _flags: Any, _code: Any, _properties: Any) -> None:
        if not self._is_closing and not self._failure:
            hint = (
                "does another bridge or agent have the same client id?"
                if self.connections
                else "does it need mqtts://?"
            )
            self._fail(f"the connection was closed; {hint}")

    def _fail(self, failure: str) -> None:
        if self._answered.is_set() and failure != self._failure:
            log.warning("The broker: %s", failure)
        self._failure = failure
        self._answered.set()

    def _on_message(self, _client: Any, _data: Any, message: mqtt.MQTTMessage) -> None:
        if message.topic in self._topics:
            received = Received(message.topic, bytes(message.payload[: LARGEST_MESSAGE + 1]), message.retain)
            with self._lock:
                self._inbox.pop(message.topic, None)  # Those that are kept stay in their order.
                self._inbox[message.topic] = received
            self._news.set()
