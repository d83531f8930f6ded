"""Whom the server answers. Streamlit has no public way to choose that from the address it listens on."""

from streamlit import config, net_util
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

_LOCAL_NAMES = ("localhost", "*.localhost", "127.0.0.1", "::1")


def is_local() -> bool:
    """Whether the server listens on loopback, so that only this computer reaches it."""
    address = config.get_option("server.address") or ""
    return address in _LOCAL_NAMES or address.startswith("127.")


def limit_hosts() -> None:
    """Any web site can point its own name at 127.0.0.1, and so reach a server that takes every name."""
    # Before Streamlit refuses another site's page, it would ask an outside service for our public address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    if is_local():
        net_util.get_internal_ip = lambda: None  # it finds the route to an outside host
        names = [
            *config.get_option("server.allowedHosts"),
            config.get_option("server.address"),
            *_LOCAL_NAMES,
        ]
        config.set_option("server.allowedHosts", names)


def refusal(host: str | None) -> str | None:
    """Why a page that was opened under this name cannot connect. Streamlit's would wait for ever."""
    if is_host_allowed(host):
        return None
    return (
        "GBFS Explorer does not answer under this name. If the name is that of your own proxy, "
        "start it with: gbfs --server.allowedHosts NAME"
    )
