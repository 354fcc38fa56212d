"""An HTTP proxy on loopback that notes each request and passes none on."""

import contextlib
import socketserver
import threading

VARIABLES = ("grpc_proxy", "https_proxy", "http_proxy")


class Proxy(socketserver.TCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.requests, self.url = [], f"http://127.0.0.1:{self.server_address[1]}"

    def finish_request(self, request, client_address):
        self.requests.append(request.recv(4096))
        request.sendall(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")

    def environment(self, given, variables=VARIABLES):
        """With no other proxy, and no exception for loopback. Java takes its proxy from properties."""
        kept = {name: value for name, value in given.items() if not name.lower().endswith("_proxy")}
        java = f"-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={self.server_address[1]} -Dhttp.nonProxyHosts="
        return kept | dict.fromkeys(variables, self.url) | {"JAVA_TOOL_OPTIONS": java}


@contextlib.contextmanager
def listening_proxy():
    with Proxy() as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
