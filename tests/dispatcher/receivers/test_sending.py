"""Every name here resolves, by a stub, to the test's own server on loopback."""

import ssl
import time
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from standardwebhooks import Webhook

from dispatcher.receivers import sending
from tests.receiver import LOOPBACK, receiver

SECRET = sending.new_secret()


@pytest.fixture(autouse=True)
def look_ups(monkeypatch):
    """Fails, rather than asks the network, if anything but the stub is asked for a name."""
    asked = []
    monkeypatch.setattr(sending, "resolve", lambda host: asked.append(host) or ["127.0.0.1"])
    monkeypatch.setattr("socket.getaddrinfo", lambda *name, **_: pytest.fail(f"looked up {name}"))
    return asked


@pytest.fixture
def box():
    with receiver() as box:
        yield box


def send(box, allowed=LOOPBACK, site="http://hooks.test"):
    return sending.send(f"{site}:{box.port}/hook?a=1", SECRET, "m1", '{"type": "é"}', time.time(), allowed)


def test_a_delivery_is_signed_and_goes_to_the_address_that_was_checked(box, look_ups):
    assert send(box).delivered
    [call] = box.calls
    assert Webhook(SECRET).verify(call.body, call.headers) == {"type": "é"}
    assert (call.path, call.headers["Host"], look_ups) == ("/hook?a=1", f"hooks.test:{box.port}", ["hooks.test"])


@pytest.mark.parametrize("address", ["127.0.0.1", "::ffff:127.0.0.1"])
def test_a_name_that_leads_to_a_private_address_is_not_called(box, monkeypatch, address):
    monkeypatch.setattr(sending, "resolve", lambda _: [address])
    assert "EARMARK_WEBHOOK_NETWORKS" in send(box, allowed=()).words
    assert box.calls == []


def test_a_redirect_is_a_failure_and_is_not_followed(box):
    with receiver() as elsewhere:
        box.behave = lambda handler: handler.reply(307, headers={"Location": elsewhere.url})
        outcome = send(box)
    assert (outcome.delivered, outcome.status, elsewhere.calls) == (False, 307, [])


def test_an_endless_reply_is_not_read(box):
    box.behave = lambda handler: handler.reply(200, b"x" * 1000, {"Content-Length": 10**12})
    assert send(box).delivered


def test_a_receiver_that_drips_its_reply_is_cut_off(box, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
        while not box.over.wait(0.02):
            handler.wfile.write(b"x")

    box.behave = drip
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.3)
    assert send(box) == sending.Outcome("no answer in 0.3 s")


@pytest.mark.parametrize("reply", [b"", b"220 mail ready\r\n\r\n", b"HTTP/1.1 200 OK\r\nX: " + b"x" * 10**6], ids=len)
def test_an_answer_that_is_not_http_is_not_repeated_to_the_requester(box, reply):
    def answer(handler):
        handler.close_connection = True
        handler.wfile.write(reply)

    box.behave = answer
    assert send(box) == sending.Outcome("the connection broke, or the answer was not HTTP")


def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=hooks.test")
    now, day, pem = datetime.now(UTC), timedelta(1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("hooks.test")]), critical=False)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "hooks.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    with receiver(tls) as box:
        assert "certificate" in send(box, site="https://hooks.test").words
        monkeypatch.setattr(sending, "_trusted_authorities", lambda: ssl.create_default_context(cafile=file))
        assert send(box, site="https://hooks.test").delivered
        assert "certificate" in send(box, site="https://other.test").words
