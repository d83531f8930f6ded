// The Fit page's charts, moved together by one cursor.

import { announce, settle } from "./cursor.js";
import { element, setText } from "./dom.js";
import { post } from "./outbox.js";
import { FramePanel, TreePanel } from "./panel.js";
import { Player } from "./player.js";

const ASK_MS = { fitting: 60, fitted: 10, unanswered: 2000 };
const BY_TREE = ["loss", "score", "timeline"];

class Board {
  constructor(parent) {
    this.player = new Player(() => this.showCursor());
    this.panels = BY_TREE.map((name) => new TreePanel(name, (tree) => this.player.seek(tree)));
    this.market = new FramePanel("market");
    this.caption = element("p", { className: "caption" });
    this.progress = element("div", { className: "progress" });
    const panels = [...this.panels, this.market].map((panel) => panel.node);
    this.node = element("div", { className: "gbfs-board" }, this.progress, ...panels, this.player.node, this.caption);
    parent.append(this.node);
  }

  show(data) {
    const before = this.data ?? {};
    const ink = getComputedStyle(this.node).getPropertyValue("--st-text-color");
    const recolored = ink !== this.ink;
    Object.assign(this, { data, ink });
    if (data.table !== before.table) this.clear();

    if (data.market && (data.market !== before.market || recolored || !this.story)) {
      this.market.load(JSON.parse(data.market));
    }
    if (data.story && (data.story !== before.story || recolored || !this.story)) {
      this.story = JSON.parse(data.story);
      this.panels.forEach((panel, index) => panel.show(this.story[BY_TREE[index]], data.table));
    }
    if (data.story) this.player.load(this.story);
    else this.settle();
    // Until a new fit has something to show, the last one stays, faded.
    this.node.classList.toggle("stale", !data.story);
    this.progress.style.width = data.running ? `${Math.max(2, 100 * data.progress)}%` : 0;
    Object.assign(this.node.dataset, {
      fit: data.fit,
      state: data.running ? (data.story ? "fitting" : "preparing") : data.more ? "drawn" : "complete",
    });
  }

  ask(wait) {
    this.timer ??= setTimeout(() => {
      post(() => this.report("ask", { at: performance.now(), moved: this.player.touched }));
      this.timer = null;
      this.ask(ASK_MS.unanswered);
    }, wait);
  }

  stopAsking() {
    clearTimeout(this.timer);
    this.timer = null;
  }

  clear() {
    this.story = null;
    this.player.pause();
    this.player.touched = false;
    this.caption.textContent = "";
    for (const panel of [...this.panels, this.market]) panel.clear();
  }

  showCursor() {
    if (!this.story) return;
    const { position, tree, touched } = this.player;
    const { captions, rows, lastPaid } = this.story;
    for (const panel of this.panels) panel.showCursor(position, touched);
    // The last round seldom buys anything, so the market opens on the last one that did.
    const opensOn = touched || this.data.running ? null : lastPaid;
    const shown = opensOn ?? tree;
    // The other rounds' markets are worked out only for a cursor that has been moved.
    const isNews = touched !== this.data.replays;
    if (isNews) this.ask(0);
    const meanwhile = this.data.running ? "once the fit has ended" : this.data.more || isNews ? "replaying…" : "";
    this.market.showTree(shown, opensOn ? "last bought at round" : "at round", meanwhile);
    setText(this.caption, captions[shown]);
    this.caption.title = captions[shown];
    if (touched && tree !== this.revealed && rows.includes(tree)) {
      this.panels.at(-1).reveal(rows.indexOf(tree) / rows.length);
    }
    this.revealed = tree;
    this.settle();
  }

  settle() {
    const [{ fit, running, judged }, { playing, touched, tree }] = [this.data, this.player];
    announce(this.player);
    settle(playing ? null : { fit, running, judged, tree: touched && !running ? tree : null });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const board = (parentElement.board ??= new Board(parentElement));
  board.report = setStateValue;
  board.stopAsking();
  const wait = data.running ? ASK_MS.fitting : ASK_MS.fitted;
  if (data.more) board.ask(wait + 1000 * data.pause);
  board.show(data);
  return () => {
    board.stopAsking();
    board.clear();
  };
}
