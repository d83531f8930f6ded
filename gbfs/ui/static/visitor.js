// Answers with this tab's token, and makes one on the first visit.

const NAME = "gbfs-visitor";
const GREETING_MS = 1000;

let cameBack = performance.getEntriesByType("navigation")[0]?.type !== "navigate";

export default function ({ setStateValue }) {
  if (!sessionStorage.getItem(NAME)) {
    sessionStorage.setItem(NAME, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  }
  setStateValue("greeting", { token: sessionStorage.getItem(NAME), cameBack });
  setTimeout(() => (cameBack = true), GREETING_MS); // a later greeting is for a new connection
  import("./plot.js"); // loads plotly.js while the server prepares the page
}
