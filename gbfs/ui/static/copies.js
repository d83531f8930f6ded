// Keeps a copy of each table's workspace file, which holds no data, for when the server loses the original.
// It asks for them apart from Streamlit's messages, so that no redraw waits for a copy.

const COPY = "gbfs-copy:";
const REFUSED = "gbfs-no-copies";
const IN_USE = "gbfs-in-use";
const ASK_MS = 500;

let last = { copies: {}, keeps: !localStorage.getItem(REFUSED) };
let hasNews = false; // from another tab

// A demo's copy goes with the tab, so that a new visit finds the demos as they come.
const homeOf = (id) => (id.startsWith("demo:") ? sessionStorage : localStorage);

const held = (storage) =>
  Object.keys(storage)
    .filter((key) => key.startsWith(COPY))
    .map((key) => ({ key, ...JSON.parse(storage.getItem(key)) }))
    .sort((a, b) => a.written - b.written);

export function inBrowser() {
  const copies = [localStorage, sessionStorage].flatMap(held).map(({ key, text }) => [key.slice(COPY.length), text]);
  return {
    copies: Object.fromEntries(copies),
    keeps: !localStorage.getItem(REFUSED),
    inUse: JSON.parse(sessionStorage.getItem(IN_USE)),
  };
}

function write(id, text) {
  const storage = homeOf(id);
  storage.removeItem(COPY + id);
  while (text) {
    try {
      return storage.setItem(COPY + id, JSON.stringify({ written: Date.now(), text }));
    } catch {
      const [oldest] = held(storage); // the storage is full
      if (!oldest) return;
      storage.removeItem(oldest.key);
    }
  }
}

// Only what has changed is written, so that an idle tab never overwrites the work of another.
function take(answer) {
  if (answer.inUse) sessionStorage.setItem(IN_USE, JSON.stringify(answer.inUse));
  if (answer.keeps && !last.keeps) localStorage.removeItem(REFUSED);
  if (!answer.keeps && last.keeps) {
    localStorage.setItem(REFUSED, "yes");
    for (const storage of [localStorage, sessionStorage]) held(storage).forEach(({ key }) => storage.removeItem(key));
  }
  for (const [id, text] of Object.entries(answer.copies)) {
    if (text !== last.copies[id] && !localStorage.getItem(REFUSED)) write(id, text);
  }
  last = answer;
}

async function ask(token) {
  const headers = { "GBFS-Visitor": token, "GBFS-Seen": last.digest ?? "" };
  const body = hasNews ? JSON.stringify(inBrowser()) : null;
  hasNews = false;
  const answer = await (await fetch(new URL("copies", import.meta.url), { method: "POST", headers, body })).json();
  if (answer) take(answer);
}

export function keepCopies(token) {
  let asked = Promise.resolve();
  const soon = () => {
    observer.disconnect();
    setTimeout(() => {
      watch();
      asked = asked.then(() => ask(token)).catch(() => {}); // Streamlit says so itself when the server is gone
    }, ASK_MS);
  };
  const observer = new MutationObserver(soon);
  const watch = () => observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  addEventListener("storage", ({ key }) => (hasNews ||= key?.startsWith("gbfs-")));
  watch();
}
