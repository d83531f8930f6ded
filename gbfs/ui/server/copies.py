"""The server's side of static/copies.js, which keeps each table's work, but not its data, in the browser."""

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from gbfs.ui.server.store import STORE

MOST_COPY_BYTES = 2 * 10**6  # for one table; a browser keeps about 5 MB for a site


class InUse(msgspec.Struct):
    id: str
    files: list[str]  # their names; none for a demo


class Copies(msgspec.Struct, rename="camel"):
    copies: dict[str, str | None] = {}  # workspace files, by table; the browser erases one that is None
    keeps: bool = True
    in_use: InUse | None = None  # the tab's table
    digest: str = ""


async def answer_copies(request: Request) -> Response:
    """The copies for the browser to keep, or null if it has seen them."""
    answer = None
    if workspace := STORE.find(request.headers.get("gbfs-visitor")):
        if news := await request.body():
            try:
                workspace.hear(msgspec.json.decode(news, type=Copies))
            except msgspec.DecodeError as error:
                return Response(f"These are not copies: {error}.", 400, media_type="text/plain")
        answer = await run_in_threadpool(workspace.for_browser)
    is_news = answer and answer.digest != request.headers.get("gbfs-seen")
    return Response(msgspec.json.encode(answer if is_news else None), media_type="application/json")
