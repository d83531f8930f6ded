// One chart of the board, with its heading. The cursor is an overlay, so moving it redraws nothing.

import { element, setText } from "./dom.js";
import { draw, erase } from "./plot.js";

export class Panel {
  constructor(name) {
    this.title = element("span", { className: "title" });
    this.note = element("span", { className: "note" });
    this.chart = element("div");
    this.future = element("div", { className: "future", hidden: true });
    const sheet = element("div", { className: "sheet" }, this.chart, this.future);
    this.window = element("div", { className: "window" }, sheet);
    const heading = element("header", {}, this.title, this.note);
    this.node = element("section", { className: `panel ${name}` }, heading, this.window);
    this.resized = new ResizeObserver(() => this.window.clientHeight !== this.height && this.draw());
    this.resized.observe(this.window);
  }

  // A zoom lasts for as long as `revision` stays the same.
  show(panel, revision) {
    Object.assign(this, { panel, revision });
    setText(this.title, panel.title);
    if (panel.marks) {
      const marks = panel.marks.map(({ text, color }) => element("span", { style: `color: ${color ?? ""}` }, text));
      this.note.replaceChildren(...marks);
    }
    this.draw();
  }

  draw() {
    if (!this.panel) return;
    const { figure, leastHeight } = this.panel;
    this.height = this.window.clientHeight;
    const layout = { ...figure.layout, height: this.height, uirevision: this.revision };
    // A chart that has to scroll would hide its axis or cut it in half. The chart above has the same one.
    if (leastHeight > this.height) {
      layout.height = Math.max(this.height, leastHeight - layout.margin.b);
      layout.margin = { ...layout.margin, b: 0 };
      layout.xaxis = { ...layout.xaxis, showticklabels: false };
      layout.annotations = [];
    }
    draw(this.chart, { data: figure.data, layout });
  }

  clear() {
    this.panel = null;
    this.future.hidden = true;
    this.title.textContent = this.note.textContent = "";
    erase(this.chart);
  }
}

// A chart against rounds, whose x is the square root of the round.
export class TreePanel extends Panel {
  constructor(name, seek) {
    super(name);
    this.chart.onDrawn = () => {
      this.chart.removeAllListeners("plotly_relayout");
      this.chart.on("plotly_relayout", () => this.placeCursor());
      this.chart.removeAllListeners("plotly_click");
      this.chart.on("plotly_click", ({ points }) => seek(Math.round(points[0].x ** 2)));
      this.placeCursor();
    };
  }

  showCursor(position, isShown) {
    Object.assign(this, { position, isShown });
    const readings = this.panel?.readings;
    if (readings) setText(this.note, readings[Math.min(Math.floor(position), readings.length - 1)]);
    this.placeCursor();
  }

  placeCursor() {
    const { xaxis, margin, width } = this.chart.layout ?? {};
    if (!xaxis?.range) return;
    const [low, high] = xaxis.range;
    const share = (Math.sqrt(this.position) - low) / (high - low);
    const left = margin.l + share * (width - margin.l - margin.r);
    this.future.hidden = !this.isShown || share < 0 || share > 1;
    this.future.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${left}px`;
  }

  // Scrolls a long timeline so that this share of its height is in the middle.
  reveal(share) {
    this.window.scrollTo({ top: share * this.window.scrollHeight - this.height / 2, behavior: "smooth" });
  }
}

// A chart with a frame for each round.
export class FramePanel extends Panel {
  load(panel) {
    this.whole = panel;
    this.tree = null;
  }

  showTree(tree, when, meanwhile) {
    const { figure } = this.whole;
    const frame = figure.frames.find(({ name }) => Number(name) === Math.max(tree, 1));
    const waiting = frame?.layout.yaxis.ticktext.some((name) => name.trim());
    setText(this.note, !frame ? meanwhile : waiting ? `${when} ${frame.name}` : this.whole.none);
    this.node.classList.toggle("stale", !frame);
    if (tree === this.tree || (!frame && this.panel)) return;
    this.tree = tree;
    const data = figure.data.map((trace, index) => ({ ...trace, ...frame?.data[index] }));
    const layout = { ...figure.layout };
    for (const axis in frame?.layout) layout[axis] = { ...layout[axis], ...frame.layout[axis] };
    this.show({ ...this.whole, figure: { data, layout } });
  }
}
