// Tells Python where the board's cursor has come to rest.

import { post } from "./outbox.js";

const REST_MS = 400;

let timer, report, reported, rest;

function send() {
  if (!report || !rest || JSON.stringify(rest) === reported) return;
  reported = JSON.stringify(rest);
  const place = rest;
  post(() => report?.("rest", place));
}

// The board calls this on every change: with null during playback, or else with {fit, running, tree}.
export function settle(place) {
  if (JSON.stringify(place) === JSON.stringify(rest)) return;
  clearTimeout(timer);
  rest = place;
  timer = setTimeout(send, REST_MS);
}

export default function ({ setStateValue }) {
  report = setStateValue;
  return () => (report = reported = rest = undefined);
}
