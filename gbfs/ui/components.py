"""Runs the JavaScript modules in static/ as Streamlit components, and serves them with plotly.js."""

import json
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from gbfs import __version__

STATIC = Path(__file__).with_name("static")
# Calls that were overtaken while a module loaded are cleaned up last, which would erase the newest drawing.
_LOADER = """const { default: show } = await import(location.origin + %s);
export default function (call) {
  const cleanUp = show((call.parentElement.call = call));
  return () => call.parentElement.call === call && cleanUp?.();
}"""


def _base() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def _address() -> str:
    # The version keeps a browser from mixing its cached modules with a newer server.
    return f"{_base()}/gbfs-{__version__}"


def routes(pages: Iterable[str]) -> list[BaseRoute]:
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    return [
        Mount(f"{_address()}/plotly", StaticFiles(directory=Path(plotly.origin).with_name("package_data"))),
        Mount(_address(), StaticFiles(directory=STATIC)),
        *(Route(f"{_base()}/{page}", _index) for page in pages),
    ]


def _index(_request: Request) -> HTMLResponse:
    """Streamlit's page, told where its server is. Or it would look under /learn first, and log errors."""
    page = (Path(st.__file__).with_name("static") / "index.html").read_text(encoding="utf-8")
    script = '<script>window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href }</script>'
    return HTMLResponse(page.replace("</head>", f"{script}</head>"), headers={"Cache-Control": "no-cache"})


def mount(module: str, key: str, data: Any = None, **options: Any) -> Any:
    """Show static/`module`.js. Its default export is called with `data` at first and on every change."""
    js = _LOADER % json.dumps(f"{_address()}/{module}.js")
    return st.components.v2.component(f"gbfs_{module}", js=js, isolate_styles=False)(
        key=key, data=data, **options
    )
