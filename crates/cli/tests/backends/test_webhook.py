"""Results as the `standardwebhooks` library checks them."""

import base64
import hmac
import secrets
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError


def post_of_a_match(machine, secret):
    """The headers and the body that a backend gets."""
    posts = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as backend:
        key, url = machine.write("key", secret + "\n"), f"http://127.0.0.1:{backend.server_port}/"
        relay = machine.relay("--webhook", url, "--webhook-key-file", key)
        machine.finish(*[machine.bot(f"{relay.url}&room=f%C3%AAte") for _ in range(2)])
        backend.timeout = 60
        backend.handle_request()
    return posts[0]


def signature_by_text(secret, headers, body):
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    return "v1," + base64.b64encode(hmac.digest(secret.encode(), signed, "sha256")).decode()


def test_whsec_secret_satisfies_the_library_and_a_receiver_that_uses_its_text(machine):
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    headers, body = post_of_a_match(machine, secret)
    assert Webhook(secret).verify(body, headers)["room"] == "fête"
    assert headers["webhook-signature"].split(" ")[0] == signature_by_text(secret, headers, body)
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body.replace(b"false", b"true"), headers)


def test_any_other_secret_gives_one_signature_which_the_library_checks_by_its_bytes(machine):
    secret = secrets.token_hex(32)
    headers, body = post_of_a_match(machine, secret)
    assert headers["webhook-signature"] == signature_by_text(secret, headers, body)
    assert Webhook(secret.encode()).verify(body, headers)["room"] == "fête"
