"""Which of a computer's addresses goes into a link. The adapters are mocked."""

import socket
from types import SimpleNamespace

import psutil
import pytest

from paraloom_annotate.raters.local_network import network_hosts

REAL_CARD = "9C-5C-8E-00-11-22"


def adapter(host, hardware=REAL_CARD, netmask="255.255.255.0", ptp=None):
    addresses = [SimpleNamespace(family=socket.AF_INET, address=host, netmask=netmask, ptp=ptp)]
    return addresses + ([SimpleNamespace(family=psutil.AF_LINK, address=hardware)] if hardware else [])


def hosts_with(monkeypatch, adapters):
    stats = {name: SimpleNamespace(isup=name != "off") for name in adapters}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: adapters)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)
    return network_hosts()


KNOWN = {
    "Ethernet 2": adapter("192.168.56.1", "0A-00-27-00-00-0C"),
    "Ethernet 3": adapter("192.168.200.7", "00-05-9A-3C-7A-00"),
    "Ethernet 7": adapter("10.20.0.9", "02-50-41-00-00-01", "255.255.255.255"),
    "VMware Network Adapter VMnet8": adapter("192.168.233.1"),
    "vEthernet (WSL (Hyper-V firewall))": adapter("172.29.16.1"),
    "ProtonVPN": adapter("10.2.0.2", None),
    "docker0": adapter("172.17.0.1"),
    "ipsec0": adapter("10.8.0.2", None, ptp="10.8.0.1"),
    "lo": adapter("127.0.0.1"),
    "off": adapter("192.168.9.9"),
    "unplugged": adapter("169.254.3.3"),
}
UNKNOWN = {
    "bridge100": adapter("192.168.64.1"),
    "University": adapter("192.168.250.14", None),
    "Ethernet 5": adapter("192.168.240.3", netmask="255.255.255.255"),
}


def test_adapters_that_no_phone_reaches_give_no_address(monkeypatch):
    assert hosts_with(monkeypatch, KNOWN) == []


@pytest.mark.parametrize("name", ["Wi-Fi", "en0", "wlp3s0", "Беспроводная сеть", "Ethernet", "vEthernet (External)"])
@pytest.mark.parametrize("host", ["192.168.1.20", "10.4.7.31", "172.20.10.2", "100.70.8.40"])
def test_the_real_network_comes_before_any_virtual_one(monkeypatch, name, host):
    hosts = hosts_with(monkeypatch, KNOWN | UNKNOWN | {name: adapter(host)})
    assert (hosts[0], len(hosts)) == (host, 1 + len(UNKNOWN))


def test_phones_are_on_the_wireless_network(monkeypatch):
    hosts = hosts_with(monkeypatch, {"eth0": adapter("192.168.1.20"), "WLAN": adapter("10.0.0.5")})
    assert hosts == ["10.0.0.5", "192.168.1.20"]
