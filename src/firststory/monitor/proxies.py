"""Which proxy a request goes through. httpx's own reading of NO_PROXY fails on networks such as ::1/128."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    if not (proxy := proxies.get(parts.scheme) or proxies.get("all")) or proxy_bypass(parts.netloc):
        return None
    for exempt in map(str.strip, proxies.get("no", "").split(",")):
        if exempt in ("*", f"{parts.scheme}://{parts.netloc}"):
            return None
        with suppress(ValueError):
            if ip_address(parts.hostname or "") in ip_network(exempt.strip("[]"), strict=False):
                return None
    return proxy if "://" in proxy else f"http://{proxy}"
