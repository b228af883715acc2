"""A relay behind nginx, with the settings of deploy/nginx.conf."""

import hashlib
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

SITE = (Path(__file__).parents[4] / "deploy/nginx.conf").read_text()
UPGRADE = (
    "GET /relay HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
    "X-Forwarded-For: {}\r\n\r\n"
)


@pytest.fixture
def site(machine):
    """The relay, and nginx's port."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(f"{request} {files}".split(), cwd=machine.folder, check=True)
    # No public authority signs for loopback, so the URL pins the proxy's certificate.
    certificate = ssl.PEM_cert_to_DER_cert((machine.folder / "fullchain.pem").read_text())
    front, back = machine.free_ports(2)
    url = f"https://127.0.0.1:{front}/relay?cert={hashlib.sha256(certificate).hexdigest()}"
    flags = ["--public-url", url, "--trusted-proxy", "127.0.0.1", "--max-per-address", 2]
    relay = machine.relay("--listen", f"127.0.0.1:{back}", *flags)

    server = SITE.replace("listen 443", f"listen 127.0.0.1:{front}").replace(":4433", f":{back}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path .;" for kind in kinds)
    settings = (
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {paths}\n{server.replace('/etc/tickloom/', '')}}}"
    )
    path = machine.write("nginx.conf", settings)
    machine.start("nginx", "-e", "stderr", "-p", machine.folder, "-c", path)
    machine.await_port(front)
    return relay, front


def test_bots_play_at_the_url_that_the_relay_prints(machine, site):
    relay, _ = site
    machine.finish(*[machine.bot(f"{relay.url}&room=final") for _ in range(2)])
    assert relay.metric("packets_received_total") == 0


def test_each_address_has_its_own_limit_whatever_it_claims_to_be(machine, site):
    relay, port = site
    trust = ssl.create_default_context(cafile=machine.folder / "fullchain.pem")

    def connect(address, claimed):
        tcp = socket.create_connection(("127.0.0.1", port), 60, (address, 0))
        tls = trust.wrap_socket(tcp, server_hostname="127.0.0.1")
        tls.sendall(UPGRADE.format(claimed).encode())
        assert tls.recv(4096).startswith(b"HTTP/1.1 101")
        return tls

    held = [connect(f"127.0.0.{host}", "127.0.0.5") for host in (2, 2, 3, 3, 4)]
    machine.until(lambda: relay.metric("connections") == 5)
    assert relay.metric("handshakes_shed_total") == 0
    held.append(connect("127.0.0.2", "127.0.0.6"))
    machine.until(lambda: relay.metric("handshakes_shed_total") == 1)
    machine.until(lambda: relay.metric("connections") == 5)
