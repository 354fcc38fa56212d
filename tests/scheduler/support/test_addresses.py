import pytest

from cotakt_models.errors import InputError
from cotakt_scheduler.server.service import ServerSettings
from cotakt_scheduler.support.addresses import listening_address


@pytest.mark.parametrize(
    ("listen", "address"),
    [
        (ServerSettings.listen, ("127.0.0.1", 50051)),
        ("LocalHost:80", ("127.0.0.1", 80)),
        ("[::1]:0", ("[::1]", 0)),
    ],
)
def test_loopback_addresses_are_taken(listen, address):
    assert listening_address(listen) == address


@pytest.mark.parametrize("listen", ["0.0.0.0:50051", "[::]:50051", ":50051", "192.0.2.1:1", "mes.invalid:1"])
def test_other_hosts_are_refused(listen):
    with pytest.raises(InputError, match="no TLS"):
        listening_address(listen)


@pytest.mark.parametrize("listen", ["50051", "localhost", "::1:50051", "127.0.0.1:65536", "unix:socket"])
def test_other_forms_are_refused(listen):
    with pytest.raises(InputError, match="not HOST:PORT"):
        listening_address(listen)
