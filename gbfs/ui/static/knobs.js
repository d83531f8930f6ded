// The sliders for the prices. They report while being dragged, one turn at a time: the next is
// sent when the server has heard the last, so a fast drag never builds a queue.

import { element, setText } from "./dom.js";
import { post } from "./outbox.js";

const UNHEARD_MS = 2000;
const ASK_MS = 700;
const MARK_PIXELS = 82;
const SYMBOLS = "T is the number of rounds and α their step. A round adds α to its features' w.";

class Knob {
  constructor(turn) {
    this.symbol = element("span", { className: "symbol" });
    this.label = element("span", { className: "label" });
    this.value = element("output");
    this.slider = element("input", { type: "range", min: 0, step: 1 });
    this.marks = [];
    this.turn = turn;
    this.help = element("p");
    const heading = element("div", { className: "heading" }, this.symbol, this.label, this.value);
    this.track = element("div", { className: "track" }, this.slider);
    this.node = element("div", { className: "knob" }, heading, this.track, this.help);

    this.slider.oninput = () => {
      this.paint();
      turn({ [this.knob.name]: this.knob.stops[this.slider.value].value });
    };
    this.slider.onpointerdown = () => (this.held = true);
    this.slider.onpointerup = this.slider.onpointercancel = this.slider.onblur = () => (this.held = false);
  }

  show(knob) {
    if (this.held && knob.name === this.knob.name) return;
    this.knob = knob;
    setText(this.symbol, knob.symbol);
    setText(this.label, knob.label);
    setText(this.help, knob.help);
    Object.assign(this.slider, { max: knob.stops.length - 1, value: knob.index, ariaLabel: knob.label });
    this.showMarks(knob.marks ?? []);
    this.paint();
  }

  // Two marks tend to be neighbours, so their labels make way for each other. Their ticks stay true.
  showMarks(marks) {
    while (this.marks.length < marks.length) {
      this.marks.push([element("span", { className: "tick" }), element("button", { className: "mark" })]);
      this.track.append(...this.marks.at(-1));
    }
    const [low, high] = marks.map((mark) => mark.at).sort((a, b) => a - b);
    const width = MARK_PIXELS / (this.track.clientWidth || 3 * MARK_PIXELS);
    const left = Math.max(width / 2, Math.min(low, (low + high - width) / 2, 1 - 1.5 * width));
    const right = Math.min(1 - width / 2, Math.max(high, left + width));
    const lowest = marks.find((mark) => mark.at === low);
    this.marks.forEach(([tick, button], index) => {
      const mark = marks[index];
      [button.hidden, tick.hidden] = [!mark, !mark?.known];
      if (!mark) return;
      setText(button, mark.label);
      const onclick = () => this.turn({ [this.knob.name]: mark.value });
      Object.assign(button, { title: mark.title, ariaPressed: String(mark.on), onclick });
      tick.dataset.value = button.dataset.value = mark.value;
      tick.style.setProperty("--mark", mark.at);
      button.style.setProperty("--mark", mark === lowest ? left : right);
    });
  }

  paint() {
    const { text } = this.knob.stops[this.slider.value];
    setText(this.value, text);
    this.slider.ariaValueText = text;
    this.slider.style.setProperty("--filled", this.slider.value / this.slider.max);
  }
}

class Panel {
  unsent = {};

  constructor(parent, data) {
    this.modes = element("div", { className: "modes" });
    this.knobs = data.knobs.map(() => new Knob((changes) => this.turn(changes)));
    this.objective = element("div", { className: "objective", title: `What the fit lowers. ${SYMBOLS}` });
    const symbols = data.objective.length ? [element("p", { className: "symbols" }, SYMBOLS)] : [];
    const knobs = this.knobs.map((knob) => knob.node);
    parent.append(element("div", { className: "gbfs-knobs" }, this.modes, ...knobs, this.objective, ...symbols));
  }

  turn(changes) {
    Object.assign(this.unsent, changes);
    if (!this.awaited) this.send();
  }

  send() {
    this.awaited = { id: Math.random(), changes: this.unsent };
    this.unsent = {};
    this.repeat(this.awaited, 0);
  }

  // A message can be lost, as when the connection drops. The server heeds each id once.
  repeat(turn, attempt) {
    if (turn !== this.awaited || !this.objective.isConnected) return;
    post(() => this.report("turn", { ...turn, attempt }));
    setTimeout(() => this.repeat(turn, attempt + 1), UNHEARD_MS);
  }

  show(data, report) {
    this.report = report;
    if (this.awaited?.id === data.heard) this.awaited = null;
    if (!this.awaited && Object.keys(this.unsent).length) this.send();
    if (this.awaited) return; // the sliders are ahead of this data

    if (this.modes.children.length !== data.modes.length) {
      this.modes.replaceChildren(...data.modes.map(() => element("button")));
    }
    data.modes.forEach(({ label, on, changes }, index) => {
      const onclick = () => on || this.turn(changes);
      Object.assign(this.modes.children[index], { textContent: label, ariaPressed: String(on), onclick });
    });
    data.knobs.forEach((knob, index) => this.knobs[index].show(knob));
    this.objective.replaceChildren(
      ...data.objective.map((term) => element("div", {}, ...term.map((text) => element("span", {}, text)))),
    );
  }
}

export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  const panel = (parentElement.panel ??= new Panel(parentElement, data));
  panel.show(data, setStateValue);
  clearInterval(panel.timer);
  if (data.more) panel.timer = setInterval(() => post(() => setTriggerValue("ask", Math.random())), ASK_MS);
  return () => clearInterval(panel.timer);
}
