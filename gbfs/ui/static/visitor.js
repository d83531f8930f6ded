// Answers with this tab's token, and with what the browser has kept of the visitor's work.

import { inBrowser, keepCopies } from "./copies.js";

const NAME = "gbfs-visitor";
const OPEN = "gbfs-open";
const GREETING_MS = 1000;

let cameBack = performance.getEntriesByType("navigation")[0]?.type !== "navigate";

// A duplicated tab starts with the sessionStorage of one that is still open. A refreshed one was closed first.
const copyOf = sessionStorage.getItem(OPEN) && sessionStorage.getItem(NAME);
if (copyOf || !sessionStorage.getItem(NAME)) {
  sessionStorage.setItem(NAME, crypto.getRandomValues(new Uint32Array(4)).join("-"));
}
const token = sessionStorage.getItem(NAME);
const markOpen = () => sessionStorage.setItem(OPEN, "yes");
markOpen();
addEventListener("pageshow", markOpen);
addEventListener("pagehide", () => sessionStorage.removeItem(OPEN));
keepCopies(token);

export default function ({ setStateValue }) {
  setStateValue("greeting", { token, cameBack, copyOf, browser: inBrowser() });
  setTimeout(() => (cameBack = true), GREETING_MS); // a later greeting is for a new connection
  // These load, and plotly.js with them, while the server prepares the page.
  for (const module of ["plot", "board", "knobs", "link"]) import(`./${module}.js`);
}
