import pytest
from streamlit import net_util

from gbfs.ui.server import serving


@pytest.mark.parametrize(
    ("address", "is_limited"),
    [("127.0.0.1", True), ("127.0.0.2", True), ("localhost", True), ("::1", True), ("0.0.0.0", False)],
)
def test_only_a_server_on_loopback_is_limited_to_local_names(monkeypatch, address, is_limited):
    options = {"server.address": address, "server.allowedHosts": []}
    monkeypatch.setattr(serving.config, "get_option", options.get)
    monkeypatch.setattr(serving.config, "set_option", options.__setitem__)
    for name in ("get_internal_ip", "get_external_ip"):
        monkeypatch.setattr(net_util, name, None)  # so that they are put back
    serving.limit_hosts()
    assert bool(serving.refusal("teacher.test:8501")) == is_limited
    assert not serving.refusal(f"[{address}]" if ":" in address else address)
