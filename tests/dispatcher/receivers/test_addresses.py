"""Pure checks: nothing here looks a name up or opens a socket."""

from ipaddress import ip_network

import pytest

from dispatcher.errors import Invalid
from dispatcher.receivers.addresses import checked_url, is_allowed

PRIVATE = """
127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192 168.63.129.16
198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ff0e::1 ::ffff:127.0.0.1
::ffff:a9fe:a9fe ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_is_refused_however_it_is_written(address):
    assert not is_allowed(address, ())


@pytest.mark.parametrize("address", ["93.184.216.34", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34", "2606:2800::1"])
def test_a_public_address_is_allowed(address):
    assert is_allowed(address, ())


def test_the_operator_allows_only_the_networks_listed():
    allowed = [ip_network("10.1.0.0/16")]
    addresses = ["10.1.2.3", "::ffff:10.1.2.3", "10.2.0.1", "127.0.0.1", "::1"]
    assert [is_allowed(address, allowed) for address in addresses] == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("example.org/hook", "should look like"),
        ("file:///etc/hosts", "should look like"),
        ("https://", "should look like"),
        ("https://a..example/", "should look like"),
        ("https://a b.example/", "should look like"),
        ("https://example.org:99999/", "should look like"),
        ("https://example.org/\r\nX: y", "should look like"),
        ("https://me:word@example.org/", "password"),
        ("http://LOCALHOST:8000/", "private"),
        ("http://10.0.0.1/", "private"),
        ("http://[::ffff:127.0.0.1]/", "private"),
    ],
)
def test_a_bad_url_is_refused_with_its_cause(url, cause):
    with pytest.raises(Invalid, match=cause):
        checked_url(url, ())
