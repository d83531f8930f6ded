// The cursor: play, pause, step and drag. Its slider runs by square root, as the charts' axis does.

import { element } from "./dom.js";

const SPEED = 1.1; // square roots of rounds per second, which is an even pace on the screen
const DWELL_MS = 1100; // at a round that admits something
const ICONS = {
  back: "M6 5h2.5v14H6zM19 5v14l-9.5-7z",
  play: "M8 5v14l11-7z",
  pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  next: "M15.5 5H18v14h-2.5zM5 5v14l9.5-7z",
};

export function dress(button, icon, label) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  return Object.assign(button, { ariaLabel: label, title: label });
}

export class Player {
  position = 0; // in rounds; between two of them while playing
  touched = false;
  playing = false;

  constructor(onMove) {
    this.onMove = onMove;
    this.slider = element("input", { type: "range", min: 0, step: "any", ariaLabel: "Round" });
    this.slider.oninput = () => this.drag(this.slider);
    this.slider.onkeydown = (event) => this.press(event);
    this.button = element("button", { className: "play", onclick: () => this.toggle() });
    const back = dress(element("button", { onclick: () => this.step(-1) }), "back", "Previous round");
    const next = dress(element("button", { onclick: () => this.step(1) }), "next", "Next round");
    const buttons = element("div", { className: "buttons" }, back, this.button, next);
    this.node = element("div", { className: "player" }, this.slider, buttons);
    this.pause();
  }

  get tree() {
    return Math.floor(this.position);
  }

  get place() {
    return this.touched ? `round ${this.tree}` : "the whole fit";
  }

  // Until it is touched, the cursor stays at the end of the fit.
  load({ captions, span, admitted }) {
    Object.assign(this, { last: captions.length - 1, admitted });
    this.slider.max = Math.sqrt(span);
    this.move(this.touched ? this.position : this.last);
  }

  move(position) {
    this.position = Math.max(0, Math.min(position, this.last ?? 0));
    this.slider.value = Math.sqrt(this.position);
    this.slider.ariaValueText = this.place;
    this.slider.style.setProperty("--filled", this.slider.value / this.slider.max);
    this.onMove();
  }

  seek(tree) {
    this.touched = true;
    this.pause();
    this.move(tree);
  }

  // Back to the whole fit, which lies one step past the last round.
  release() {
    this.touched = false;
    this.pause();
    this.move(this.last);
  }

  step(by) {
    const tree = (this.touched ? this.tree : this.last + 1) + by;
    if (tree > this.last) this.release();
    else this.seek(tree);
  }

  drag({ value, max }) {
    const tree = Math.round(value ** 2);
    if (tree > this.last || max - value < 1e-6) this.release();
    else this.seek(tree);
  }

  press(event) {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
    if (event.key in steps) this.step(steps[event.key]);
    else if (event.key === " ") this.toggle();
    else return;
    event.preventDefault();
  }

  pause() {
    this.playing = false;
    cancelAnimationFrame(this.frame);
    dress(this.button, "play", "Play");
  }

  toggle() {
    if (this.playing) return this.seek(this.tree);
    const from = this.touched && this.tree < this.last ? this.tree : 0;
    this.playing = this.touched = true;
    dress(this.button, "pause", "Pause");
    this.move(from);
    this.advance(performance.now());
  }

  // Moves on by the time that has passed since `since`, which lies ahead during a dwell.
  advance(since) {
    this.frame = requestAnimationFrame((now) => {
      if (now <= since) return this.advance(since);
      const reached = (Math.sqrt(this.position) + (SPEED * Math.min(now - since, 100)) / 1000) ** 2;
      const admission = this.admitted.find((tree) => tree > this.position && tree <= reached);
      if (!admission && reached >= this.last) return this.seek(this.last);
      this.move(admission ?? reached);
      this.advance(admission ? now + DWELL_MS : now);
    });
  }
}
