"""Which addresses may be fetched. A public page never leads to this machine or its network."""

import socket
from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from docclust.read.limits import Unreadable

_PORTS = {"http": 80, "https": 443}
_HOLDING_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"))


class Reach(IntEnum):
    """How far in an address lies, and how far in a link may lead."""

    PUBLIC = 0
    PRIVATE = 1
    LINK_LOCAL = 2  # where clouds serve their credentials: only if the user names it


class Host(NamedTuple):
    addresses: list[str]
    reach: Reach


def parsed(url: str) -> Url:
    """In its normal form, without the fragment; this is what is checked, cached and requested."""
    try:
        parts = parse_url(url.strip())
    except LocationParseError as error:
        raise Unreadable("not a valid address") from error
    if parts.scheme not in _PORTS or not parts.host:
        raise Unreadable("only addresses that start with http:// or https:// are fetched")
    if parts.auth:
        raise Unreadable("addresses with a user name or password are not fetched")
    port = None if parts.port == _PORTS[parts.scheme] else parts.port
    return parts._replace(port=port, path=parts.path or "/", fragment=None)


def site(url: str) -> str:
    return str(parsed(url).netloc).removeprefix("www.")


def resolve(name: str) -> Host:
    """Connections go to these very addresses, so a name cannot change its answer after the check."""
    try:
        answers = socket.getaddrinfo(name.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise Unreadable(f"the host {name} was not found") from error
    reaches = {str(answer[4][0]): _reach(ip_address(answer[4][0])) for answer in answers}
    outermost = min(reaches.values())
    addresses = [address for address, reach in reaches.items() if reach == outermost]
    return Host(sorted(addresses, key=lambda address: ":" in address), outermost)


def _reach(address: IPv4Address | IPv6Address) -> Reach:
    if isinstance(address, IPv6Address):
        if any(address in network for network in _HOLDING_IPV4):
            address = IPv4Address(address.packed[-4:])
        elif address.sixtofour:
            address = address.sixtofour
        elif address.is_site_local or address.is_reserved:
            return Reach.PRIVATE
    if address.is_link_local:
        return Reach.LINK_LOCAL
    return Reach.PUBLIC if address.is_global and not address.is_multicast else Reach.PRIVATE
