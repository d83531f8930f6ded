// The board's cursor, for the views below: its followers, a second set of controls, and word to Python.

import { element, setText } from "./dom.js";
import { post } from "./outbox.js";
import { dress } from "./player.js";

const REST_MS = 400;
const UNHEARD_MS = 2000;

const followers = new Set();
let timer, awaited, report, reported, rest, player;

// Calls `show` with the board's player on every move, until the returned function is called.
export function follow(show) {
  followers.add(show);
  if (player) show(player);
  return () => followers.delete(show);
}

export function announce(moved) {
  player = moved;
  for (const show of followers) show(player);
}

function send() {
  if (!report || !rest || JSON.stringify(rest) === reported) return;
  reported = JSON.stringify(rest);
  repeat((awaited = { ...rest, id: Math.random() }), 0);
}

// A message can be lost, and the views would then stay empty.
function repeat(place, repeats) {
  if (place !== awaited) return;
  post(() => report?.("rest", { ...place, repeats }));
  setTimeout(() => repeat(place, repeats + 1), UNHEARD_MS * 2 ** repeats);
}

// The board calls this on every change: with null during playback, or else with {fit, running, judged, tree}.
export function settle(place) {
  if (JSON.stringify(place) === JSON.stringify(rest)) return;
  clearTimeout(timer);
  rest = place;
  timer = setTimeout(send, REST_MS);
}

class Remote {
  constructor(parent) {
    this.place = element("button", { className: "place", onclick: () => player.release() });
    this.slider = element("input", { type: "range", min: 0, step: "any", ariaLabel: "Cursor" });
    this.slider.oninput = () => player.drag(this.slider);
    this.slider.onkeydown = (event) => player.press(event);
    this.button = element("button", { onclick: () => player.toggle() });
    const back = dress(element("button", { onclick: () => player.step(-1) }), "back", "Step back");
    const next = dress(element("button", { onclick: () => player.step(1) }), "next", "Step on");
    parent.append(element("div", { className: "gbfs-remote" }, this.place, this.slider, back, this.button, next));
  }

  // Until the cursor is touched, the views show the whole fit.
  show({ touched, playing, position, place, last = 0 }) {
    setText(this.place, touched ? `${place} ×` : place);
    const way = touched ? "Back to the whole fit" : "";
    Object.assign(this.place, { disabled: !touched, title: way, ariaLabel: way || null });
    Object.assign(this.slider, { max: Math.sqrt(last), ariaValueText: place });
    this.slider.value = Math.sqrt(touched ? position : last);
    this.slider.style.setProperty("--filled", last && this.slider.value / this.slider.max);
    if (playing !== this.playing) dress(this.button, ...(playing ? ["pause", "Hold"] : ["play", "Run through the fit"]));
    this.playing = playing;
  }
}

export default function ({ parentElement, data, setStateValue }) {
  if (awaited?.id === data.heard) awaited = undefined;
  const remote = (parentElement.remote ??= new Remote(parentElement));
  remote.unfollow?.();
  remote.unfollow = follow((moved) => remote.show(moved));
  report = setStateValue;
  return () => {
    remote.unfollow();
    awaited = report = reported = rest = player = undefined;
  };
}
