"""The address at which a phone on the same network reaches this computer.

It is judged from the list of network adapters, and nothing is sent. The route to the internet would be no guide, as a
VPN takes it over.
"""

import re
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address

from paraloom_core.settings import RatingSettings

# Adapters of virtual machines, containers and VPNs, as their makers name them.
_VIRTUAL_NAME = re.compile(
    r"^(docker|br-|virbr|lx[cd]br|vbox|vnic|u?tun|tap|wg|zt|ppp)"
    r"|^vethernet \((wsl|default switch|docker|nat)"
    r"|vmnet|virtualbox|vpn|wireguard|wintun|tailscale|zerotier|hamachi|nordlynx|cloudflare",
    re.IGNORECASE,
)
# Windows calls many of them just "Ethernet 2", so they are told by how their hardware address begins.
_VIRTUAL_HARDWARE = (
    "0a:00:27",  # VirtualBox
    "00:50:56:c0",  # VMware
    "00:05:9a:3c",  # Cisco AnyConnect
    "02:50:41",  # GlobalProtect
    "00:09:0f",  # FortiClient
    "00:ff",  # TAP-Windows, of OpenVPN
)
_WIRELESS_NAME = re.compile(r"wi-?fi|wireless|^wl|^en0$", re.IGNORECASE)  # en0 is a MacBook's
_NO_NEIGHBOURS = "255.255.255.255"


@dataclass(frozen=True)
class _Adapter:
    name: str
    host: IPv4Address
    netmask: str | None
    hardware: str  # its MAC address, if it has one
    is_point_to_point: bool

    @property
    def is_out_of_reach(self) -> bool:
        is_virtual = _VIRTUAL_NAME.search(self.name) or self.hardware.startswith(_VIRTUAL_HARDWARE)
        return bool(is_virtual or self.is_point_to_point or self.host.is_loopback or self.host.is_link_local)

    @property
    def doubts(self) -> tuple[bool, ...]:
        """What speaks against it, the weightiest first. This ranks the virtual adapters that no list above knows."""
        is_like_a_tunnel = not self.hardware or self.netmask == _NO_NEIGHBOURS
        is_its_own_router = self.host.packed[-1] == 1  # as a computer is for its virtual machines
        return is_like_a_tunnel, is_its_own_router, not _WIRELESS_NAME.search(self.name), not self.host.is_private


def network_hosts() -> list[str]:
    """This computer's addresses on the networks that it has joined, the likeliest first."""
    usable = [adapter for adapter in _adapters_in_use() if not adapter.is_out_of_reach]
    usable.sort(key=lambda adapter: (adapter.doubts, -int(adapter.host)))  # a home's 192.168 before a VPN's 10
    return list(dict.fromkeys(str(adapter.host) for adapter in usable))


def _adapters_in_use() -> list[_Adapter]:
    import psutil

    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = []
    for name, addresses in psutil.net_if_addrs().items():
        hardware = next((each.address for each in addresses if each.family == psutil.AF_LINK), "")
        hardware = hardware.lower().replace("-", ":")
        for each in addresses:
            if name in up and each.family == socket.AF_INET:
                found.append(_Adapter(name, IPv4Address(each.address), each.netmask, hardware, bool(each.ptp)))
    return found


def shared_address(settings: RatingSettings, port: int) -> str:
    """What a link for another device begins with. Empty if there is no way in but from this computer."""
    hosts = network_hosts() if settings.local_network and not settings.public_url else []
    return f"http://{hosts[0]}:{port}" if hosts else settings.public_url
