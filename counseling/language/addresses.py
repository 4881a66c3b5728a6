"""Keeps an endpoint that a form named away from the operator's own network."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

import httpx2

from counseling.language.hub import NotAllowed

Address = IPv4Address | IPv6Address
NAT64 = ip_network("64:ff9b::/96")
AZURE_HOST = ip_address("168.63.129.16")  # looks public, but is each virtual machine's own host


class GuardedTransport(httpx2.BaseTransport):
    """Connects to public addresses over HTTPS, and to whatever the allow-list names.

    It resolves a name once and connects to the address that it checked, so the name cannot lead
    elsewhere in between. An entry of the list is a host, a host and port, or a network.
    """

    def __init__(self, allowed: Sequence[str], inner: httpx2.BaseTransport | None = None) -> None:
        self._allowed = [entry.strip().lower() for entry in allowed]
        self._inner = inner or httpx2.HTTPTransport()

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        *others, last = self.checked_addresses(request.url)
        for address in others:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return self._send(request, address)
        return self._send(request, last)

    def close(self) -> None:
        self._inner.close()

    def checked_addresses(self, url: httpx2.URL) -> list[Address]:
        """Resolves a URL to its allowed addresses. Raises `NotAllowed` if there are none."""
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise httpx2.ConnectError("The name does not resolve.") from error
        addresses = list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
        usable = [
            address
            for address in addresses
            if self._is_listed(host, port, address)
            or (url.scheme == "https" and is_public(address))
        ]
        if usable:
            return usable
        if all(map(is_public, addresses)):
            raise NotAllowed("An address on the internet must start with https://.")
        raise NotAllowed(
            f"{host} is on a private network. Whoever runs Sage can allow it, by adding "
            f"{_with_port(host, port)} to SAGE_PRIVATE_ENDPOINTS."
        )

    def _is_listed(self, host: str, port: int, address: Address) -> bool:
        names = {host, _with_port(host, port), str(address), _with_port(str(address), port)}
        return any(
            address in ip_network(entry, strict=False) if "/" in entry else entry in names
            for entry in self._allowed
        )

    def _send(self, request: httpx2.Request, address: Address) -> httpx2.Response:
        """Sends to a checked address. The Host header and the certificate check keep the name."""
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=str(address)),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
        )
        return self._inner.handle_request(pinned)


def web_address(typed: str) -> httpx2.URL | None:
    """Reads what someone typed as an HTTP or HTTPS address with a host. None if it is not one."""
    try:
        url = httpx2.URL(typed)
        is_whole = url.scheme in ("http", "https") and url.host and urlsplit(typed).port != 0
    except (httpx2.InvalidURL, ValueError):  # the latter for a port that is out of range
        return None
    return url if is_whole and len(typed.split()) == 1 else None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        if inside := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inside)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast and address != AZURE_HOST


def _with_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
