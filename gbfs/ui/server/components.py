"""Runs the JavaScript modules in static/ as Streamlit components, and serves them with plotly.js."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from gbfs import __version__
from gbfs.ui.server.copies import answer_copies
from gbfs.ui.server.serving import refusal

STATIC = Path(__file__).parents[1] / "static"
# The version keeps a browser from mixing its cached modules with a newer server.
_FOLDER = f"gbfs-{__version__}"
# The address is relative to the page's, as a proxy may serve us under a prefix that we never see.
# Calls that were overtaken while a module loaded are cleaned up last, which would erase the newest drawing.
_LOADER = """const { default: show } = await import(new URL(%s, location));
export default function (call) {
  const cleanUp = show((call.parentElement.call = call));
  return () => call.parentElement.call === call && cleanUp?.();
}"""


def routes(pages: Sequence[str], landing: str) -> list[BaseRoute]:
    """Streamlit keeps the landing page at the root, and would not find it under its own name."""
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        Route(f"{base}/{_FOLDER}/copies", answer_copies, methods=["POST"]),
        Mount(f"{base}/{_FOLDER}/plotly", StaticFiles(packages=[("plotly", "package_data")])),
        Mount(f"{base}/{_FOLDER}", StaticFiles(directory=STATIC, packages=[("gbfs.export", "static")])),
        Route(f"{base}/{landing}", lambda request: RedirectResponse(f"./?{request.url.query}")),
        *(Route(f"{base}/{page}", _index) for page in ("", *pages) if page != landing),
    ]


def _index(request: Request) -> Response:
    """Streamlit's page, told where its server is. Or it would look under /learn first, and log errors."""
    if cause := refusal(request.headers.get("host")):
        return PlainTextResponse(cause, 403)
    page = (Path(st.__file__).with_name("static") / "index.html").read_text(encoding="utf-8")
    script = '<script>window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href }</script>'
    return HTMLResponse(page.replace("</head>", f"{script}</head>"), headers={"Cache-Control": "no-cache"})


def mount(module: str, key: str, data: Any = None, **options: Any) -> Any:
    """Show static/`module`.js. Its default export is called with `data` at first and on every change."""
    js = _LOADER % json.dumps(f"{_FOLDER}/{module}.js")
    return st.components.v2.component(f"gbfs_{module}", js=js, isolate_styles=False)(
        key=key, data=data, **options
    )
