import http.client
import socket
from contextlib import closing

import pytest
import viser

UPGRADE_HEADERS = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Protocol": f"viser-v{viser.__version__}",
}


def send_request(dashboard, path="/", **headers):
    with closing(http.client.HTTPConnection(dashboard.url.removeprefix("http://"), timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def test_only_its_own_origin_gets_a_websocket(sidecar_and_dashboard):
    _, dashboard = sidecar_and_dashboard
    assert send_request(dashboard, Origin=dashboard.url, **UPGRADE_HEADERS).status == 101
    assert send_request(dashboard, **UPGRADE_HEADERS).status == 403
    for origin in "null", "http://127.0.0.1", dashboard.url + "0", "https://other.test":
        assert send_request(dashboard, Origin=origin, **UPGRADE_HEADERS).status == 403
    assert send_request(dashboard, Origin="null", **{**UPGRADE_HEADERS, "Upgrade": "WebSocket"}).status != 101


def test_another_host_header_is_refused(sidecar_and_dashboard):
    _, dashboard = sidecar_and_dashboard
    host = dashboard.url.replace("http://127.0.0.1", "other.test")
    assert send_request(dashboard, Host=host).status == 403
    assert send_request(dashboard, Host=host, Origin=f"http://{host}", **UPGRADE_HEADERS).status == 403


def test_a_query_string_is_dropped_and_framing_is_forbidden(sidecar_and_dashboard):
    _, dashboard = sidecar_and_dashboard
    response = send_request(dashboard, "/?websocket=elsewhere")
    assert (response.status, response.headers["Location"]) == (302, "/")
    assert "frame-ancestors 'none'" in send_request(dashboard).headers["Content-Security-Policy"]


def test_visers_own_listener_is_closed(sidecar_and_dashboard):
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", viser.ViserServer.get_port(sidecar_and_dashboard[1]._server)), 30)


def test_it_stays_on_loopback_and_opens_no_tunnel(sidecar_and_dashboard, monkeypatch):
    server = sidecar_and_dashboard[1]._server
    monkeypatch.setattr(viser._viser, "ViserTunnel", lambda *_: pytest.fail("It opened a tunnel."))
    assert server.get_host() == "127.0.0.1"
    assert server.request_share_url() is None
