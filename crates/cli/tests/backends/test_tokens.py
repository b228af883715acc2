"""Tokens that PyJWT has minted."""

import json
import secrets
import signal
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

SECRET = secrets.token_hex(32)
RSA = rsa.generate_private_key(65537, 2048)
PRIVATE_KEYS = {
    **{f"{family}{bits}": RSA for family in ("RS", "PS") for bits in (256, 384, 512)},
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "ES384": ec.generate_private_key(ec.SECP384R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}
KEYS = {"HS256": SECRET, "HS384": SECRET, "HS512": SECRET, **PRIVATE_KEYS}
REQUIRED = ["--token-audience", "relay", "--token-issuer", "studio", "--api", "127.0.0.1:0"]


def mint(algorithm, key, **claims):
    claims = {"exp": time.time() + 600, "aud": "relay", "iss": "studio", **claims}
    return jwt.encode(claims, key, algorithm, headers={"kid": algorithm})


def pem(key, form=PublicFormat.SubjectPublicKeyInfo):
    return key.public_key().public_bytes(Encoding.PEM, form)


def jwks(keys):
    def jwk(name, key):
        fields = jwt.get_algorithm_by_name(name).to_jwk(key.public_key(), as_dict=True)
        return {**fields, "kid": name, "alg": name}

    return json.dumps({"keys": [jwk(*it) for it in keys.items()]}, indent=2)


def status(relay, algorithm, key):
    token = mint(algorithm, key, role="server")
    return relay.get("api", "/rooms", {"Authorization": f"Bearer {token}"})[0]


def test_a_player_with_each_algorithm_finishes_a_match(machine):
    public = machine.write("keys.pem", b"".join(map(pem, set(PRIVATE_KEYS.values()))))
    flags = ["--key-file", machine.write("key", SECRET), "--public-key-file", public]
    relay = machine.relay(*flags, *REQUIRED, "--replays", "matches")
    tokens = [mint(*it, room=f"room-{n // 4}", sub=it[0]) for n, it in enumerate(KEYS.items())]
    machine.finish(*[machine.bot(f"{relay.url}&token={it}", players=4) for it in tokens])

    machine.until(lambda: len(list(machine.folder.glob("matches/*.json"))) == 3)
    results = [json.loads(it.read_text()) for it in machine.folder.glob("matches/*.json")]
    assert {player["subject"] for it in results for player in it["players"]} == set(KEYS)


def test_jwks_takes_each_key_for_its_own_algorithm_and_sighup_reloads_it(machine):
    relay = machine.relay("--public-key-file", machine.write("keys", jwks(PRIVATE_KEYS)), *REQUIRED)
    assert {name for name in KEYS if status(relay, name, KEYS[name]) == 200} == set(PRIVATE_KEYS)

    newer = ec.generate_private_key(ec.SECP256R1())
    assert status(relay, "ES256", newer) == 401
    machine.write("keys", jwks({"ES256": newer, "RS256": RSA}))
    relay.process.send_signal(signal.SIGHUP)
    machine.until(lambda: status(relay, "ES256", newer) == 200)
    assert [status(relay, it, KEYS[it]) for it in ("ES256", "RS256", "PS256")] == [401, 200, 401]


@pytest.mark.parametrize(
    "saved",
    [
        pem(RSA, PublicFormat.PKCS1),
        pem(RSA).decode().replace("\n", "\r\n").encode("utf-16"),
        jwks({"RS256": RSA}).encode("utf-8-sig"),
    ],
    ids=["PKCS 1", "PEM from PowerShell", "JWKS from Notepad"],
)
def test_key_is_read_however_it_was_saved(machine, saved):
    relay = machine.relay("--public-key-file", machine.write("key", saved), *REQUIRED)
    assert status(relay, "RS256", RSA) == 200
    assert status(relay, "RS256", rsa.generate_private_key(65537, 2048)) == 401
