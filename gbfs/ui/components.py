"""Runs the JavaScript modules in static/ as Streamlit components, and serves them with plotly.js."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from gbfs import __version__

STATIC = Path(__file__).with_name("static")


def _address() -> str:
    # The version keeps a browser from mixing its cached modules with a newer server.
    return "/" + "/".join(
        filter(None, [st.get_option("server.baseUrlPath").strip("/"), f"gbfs-{__version__}"])
    )


def static_routes() -> list[BaseRoute]:
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    return [
        Mount(f"{_address()}/plotly", StaticFiles(directory=Path(plotly.origin).with_name("package_data"))),
        Mount(_address(), StaticFiles(directory=STATIC)),
    ]


def mount(module: str, key: str, data: Any = None, **options: Any) -> Any:
    """Show static/`module`.js. Its default export is called with `data` at first and on every change."""
    path = json.dumps(f"{_address()}/{module}.js")
    js = f"const module = await import(location.origin + {path});\nexport default module.default;"
    return st.components.v2.component(f"gbfs_{module}", js=js, isolate_styles=False)(
        key=key, data=data, **options
    )
