// Answers with this tab's token, and makes one on the first visit.

const NAME = "gbfs-visitor";

export default function ({ setStateValue }) {
  if (!sessionStorage.getItem(NAME)) {
    sessionStorage.setItem(NAME, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  }
  setStateValue("token", sessionStorage.getItem(NAME));
  import("./plot.js"); // loads plotly.js while the server prepares the page
}
