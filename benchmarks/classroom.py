"""A class on one server: `python -m benchmarks.classroom`.

Starts the app on this computer and speaks Streamlit's websocket protocol to it as the Fit page's scripts do,
since thirty browsers would use up the cores themselves. So the times leave out the browser's drawing.
"""

import argparse
import asyncio
import json
import random
import time
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from gbfs.bags import BagSet
from gbfs.data import DEMOS
from gbfs.export.links import FitLink
from gbfs.model.parameters import Settings
from gbfs.ui.server.store import RETURN_SECONDS
from gbfs.ui.server.visitor import Greeting
from tests.browser.driver import serve

PATIENCE_SECONDS = 60
HUGE = FitLink(
    DEMOS["pathways-5000-200-8-30-0"].load(),
    BagSet(),
    False,
    Settings(
        mu=0.0, lam=0.0, n_estimators=1000, learning_rate=0.01, max_depth=8, max_bins=254, search="exhaustive"
    ),
)


@dataclass
class Tally:
    curves: list[float] = field(default_factory=list)  # seconds from a turn to the finished fit's curves
    whole: list[float] = field(default_factory=list)  # and to its market, score and stand-ins
    errors: list[str] = field(default_factory=list)
    strangers: int = 0  # drawings whose data, bags or knobs were not the visitor's own


class Tab:
    def __init__(self, socket: Any, link: FitLink, tally: Tally) -> None:
        self.socket, self.link, self.tally = socket, link, tally
        self.places: dict[str, tuple[str, str]] = {}  # a component's widget and fragment
        self.data: dict[str, Any] = {}
        self.states: dict[str, Any] = {}
        self.page = ""

    async def run(self, component: str = "", **state: Any) -> None:
        """Rerun the component's fragment, or the page, and read until that run ends."""
        widget, fragment = self.places.get(component, ("", ""))
        if state:
            self.states[widget] = state
        message = BackMsg()
        rerun = message.rerun_script
        rerun.query_string, rerun.fragment_id, rerun.page_script_hash = self.link.query(), fragment, self.page
        for name, value in self.states.items():
            rerun.widget_states.widgets.add(id=name, json_value=json.dumps(value))
        await self.socket.send(message.SerializeToString())
        while not self._is_last(ForwardMsg.FromString(await self.socket.recv())):
            pass

    def _is_last(self, message: ForwardMsg) -> bool:
        element = message.delta.new_element
        if message.HasField("navigation"):
            self.page = message.navigation.page_script_hash
        if element.HasField("exception") or element.HasField("alert"):
            self.tally.errors.append(element.exception.message or element.alert.body)
        if element.HasField("bidi_component"):
            name = element.bidi_component.component_name.removeprefix("gbfs_")
            self.places[name] = element.bidi_component.id, message.delta.fragment_id
            self.data[name] = data = json.loads(element.bidi_component.json or "null")
            self.tally.strangers += name == "link" and data["query"] != self.link.query()
            self.tally.strangers += name == "board" and data["table"] != self.link.dataset.key
        return (
            message.HasField("script_finished")
            and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        )

    async def arrive(self) -> None:
        await self.run()
        greeting = Greeting(str(random.getrandbits(128)), came_back=False, copy_of=None, browser=None)
        await self.run("visitor", greeting=msgspec.to_builtins(greeting))

    async def watch(self, part: str) -> None:
        """Ask again, at board.js's pace, for as long as the board says that `part` is so."""
        while (board := self.data["board"])[part]:
            await asyncio.sleep(board["pause"] + (0.06 if board["running"] else 0.01))
            await self.run("board", ask={"at": time.perf_counter(), "moved": False})

    async def turn(self, choose: random.Random) -> None:
        knob = choose.choices(self.data["knobs"]["knobs"], weights=(4, 1, 1))[0]  # mostly μ
        others = [stop for place, stop in enumerate(knob["stops"]) if place != knob["index"]]
        value = choose.choice(others)["value"]
        settings = replace(self.link.settings, **{knob["name"]: float(value) if value == "inf" else value})
        self.link, start = replace(self.link, settings=settings), time.perf_counter()
        await self.run("knobs", turn={"id": start, "changes": {knob["name"]: value}})
        await self.watch("running")
        self.tally.curves.append(time.perf_counter() - start)
        await self.watch("more")
        self.tally.whole.append(time.perf_counter() - start)
        await self.run("cursor", rest={"fit": self.data["board"]["fit"], "tree": None})  # the view below


async def student(address: str, number: int, turns: int, pause: float, tally: Tally) -> None:
    """On one of the demos, with a bag whose name no other visitor has."""
    choose, dataset = random.Random(number), list(DEMOS.values())[number % len(DEMOS)].load()
    link = FitLink(dataset, BagSet({f"visitor {number}": (dataset.X.columns[0],)}), False, Settings())
    await asyncio.sleep(choose.uniform(0, 2 * pause))
    try:
        async with (
            asyncio.timeout(PATIENCE_SECONDS + 2 * turns * pause),
            connect(address, max_size=None, proxy=None) as socket,
        ):
            tab = Tab(socket, link, tally)
            await tab.arrive()
            await tab.watch("more")
            for _ in range(turns):
                await asyncio.sleep(choose.uniform(0, 2 * pause))
                await tab.turn(choose)
    except Exception as error:
        tally.errors.append(repr(error))


async def hog(address: str, tally: Tally) -> None:
    """Keeps a huge fit running until it is cancelled."""
    async with connect(address, max_size=None, proxy=None) as socket:
        tab = Tab(socket, HUGE, tally)
        await tab.arrive()
        while True:
            await tab.watch("running")
            seed = tab.link.settings.random_state + 1
            tab.link = replace(HUGE, settings=replace(HUGE.settings, random_state=seed))
            await tab.run("knobs", turn={"id": seed, "changes": {"random_state": seed}})


async def lesson(address: str, numbers: range, turns: int, pause: float, with_hog: bool) -> Tally:
    tally = Tally()
    huge = asyncio.create_task(hog(address, tally)) if with_hog else None
    await asyncio.gather(*(student(address, number, turns, pause, tally) for number in numbers))
    if huge and not huge.cancel():
        tally.errors.append(repr(huge.exception()))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(1, 101), metavar="1..100")
    parser.add_argument("--turns", type=int, default=4, choices=range(1, 21), metavar="1..20")
    parser.add_argument("--pause", type=float, default=1.5, help="mean seconds between two turns")
    args = parser.parse_args()
    with serve() as site:
        address = site.replace("http", "ws") + "/_stcore/stream"
        server = max(psutil.Process().children(), key=psutil.Process.create_time)
        warm_up = range(1000, 1000 + len(DEMOS))  # a visitor for each demo, which loads it and the engine
        asyncio.run(lesson(address, warm_up, 0, 0, False))
        for place, title in enumerate(("the class", "beside the huge fit")):
            time.sleep(RETURN_SECONDS + 5)  # until the work of the last visitors has stopped
            numbers = range(place * args.visitors, (place + 1) * args.visitors)
            before = sum(server.cpu_times()[:2])
            tally = asyncio.run(lesson(address, numbers, args.turns, args.pause, bool(place)))
            print(f"{title}: {len(tally.whole)} turns, {len(tally.errors)} errors", *set(tally.errors))
            print(f"  drawings with another visitor's data, bags or knobs: {tally.strangers}")
            for name, seconds in (("curves", tally.curves), ("market, score and stand-ins", tally.whole)):
                median, most = np.percentile(seconds, [50, 95])
                print(f"  {name}: median {median:.2f} s, 95% within {most:.2f} s")
            if not place:
                each = (sum(server.cpu_times()[:2]) - before) / max(1, len(tally.whole))
                print(f"  the server's processor time, arrivals included: {each:.2f} s a turn")
            print(f"  the server holds {server.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
