// The menu in a chart's corner. Pictures are made here; the numbers are asked of Python.

import { element } from "./dom.js";
import { toPng, toSvg } from "./picture.js";

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export class SaveMenu {
  constructor(parent) {
    const formats = {
      SVG: async () => save(await this.picture(), `${this.data.name}.svg`),
      PNG: async () => save(await toPng(await this.picture()), `${this.data.name}.png`),
      Numbers: () => this.ask((this.asked = Date.now())),
    };
    const buttons = Object.entries(formats).map(([label, act]) =>
      element("button", { onclick: () => (act(), this.unfold(false)) }, label),
    );
    const label = "Save this chart";
    const onclick = () => this.unfold(!this.isOpen);
    this.toggle = element("button", { className: "toggle", title: label, ariaLabel: label, onclick }, "download");
    parent.style.position = "relative";
    this.node = parent.appendChild(element("div", { className: "gbfs-save" }, ...buttons, this.toggle));
  }

  show(data, ask) {
    Object.assign(this, { data, ask });
    this.unfold(this.isOpen);
    if (data.numbers && data.numbers.asked === this.asked) {
      this.asked = null;
      save(new Blob([data.numbers.csv], { type: "text/csv" }), `${data.name}.csv`);
    }
  }

  unfold(isOpen) {
    this.isOpen = Boolean(isOpen || this.data.menuIsOpen);
    this.node.classList.toggle("open", this.isOpen);
    this.toggle.ariaExpanded = this.isOpen;
  }

  picture() {
    const { figure, title, footnote } = this.data;
    return toSvg(JSON.parse(figure), this.node.parentElement.clientWidth, title, footnote);
  }
}
