// The bag map: a card for each bag and a cell for each member, lit as the cursor passes its admission.

import { follow } from "./cursor.js";
import { element, setText } from "./dom.js";

const count = (number) => number.toLocaleString("en");
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);

class Card {
  constructor(bag) {
    this.bag = bag;
    this.cells = bag.used.map(({ name, tree, rider, through }) => {
      const how = through ? `through ${through}` : rider ? "free with its bag" : "";
      const className = through ? "elsewhere" : rider ? "rider" : "earned";
      return element("i", { className, title: `${name}: admitted in round ${tree} ${how}` });
    });
    const cells = element("div", { className: "cells" }, ...this.cells);
    for (const name of bag.standIns) cells.append(element("i", { className: "as-good", title: `${name}: a stand-in` }));
    for (const title of bag.unused) cells.append(element("i", { title }));
    const hidden = bag.size - bag.used.length - bag.standIns.length - bag.unused.length;
    if (hidden) cells.append(element("span", {}, `and ${count(hidden)} more`));
    this.status = element("p");
    const cost = bag.cost === null ? [] : [element("span", {}, `costs ${bag.cost}`)];
    const heading = element("header", {}, element("b", {}, ...breakable(bag.name)), ...cost);
    this.node = element("section", { className: bag.size > 300 ? "wide" : "" }, heading, this.status, cells);
    this.node.style.setProperty("--color", bag.color);
  }

  show(tree) {
    const { used, size, openedAt, isBag, asGood } = this.bag;
    const lit = used.filter((member, index) => this.cells[index].classList.toggle("lit", member.tree <= tree));
    const isOpen = openedAt !== null && openedAt <= tree;
    const members = `${count(size)} ${isBag ? "member" : "feature"}${size === 1 ? "" : "s"}`;
    this.node.classList.toggle("open", isOpen);
    const closed = `${members}, not opened${asGood ? " but about as good" : ""}`;
    setText(this.status, isOpen || !isBag ? `${count(lit.length)} of ${members} used` : closed);
    this.status.title = isOpen ? `Opened in round ${openedAt}` : "";
  }
}

function legend({ bags, riders }) {
  const keys = { "lit earned": riders ? "worth its price" : "admitted", "": "not used" };
  if (bags.some(({ standIns }) => standIns.length)) keys["as-good"] = "a stand-in: not used, but about as good";
  if (riders) keys["lit rider"] = "free rider: could not have paid for itself";
  if (bags.some(({ used }) => used.some(({ through }) => through))) keys["lit elsewhere"] = "in through another bag";
  const entries = Object.entries(keys).map(([className, text]) => element("span", {}, element("i", { className }), text));
  return element("div", { className: "legend", style: riders ? "" : `--color: ${bags[0].color}` }, ...entries);
}

export default function ({ parentElement, data }) {
  const map = (parentElement.map ??= { node: parentElement.appendChild(element("div", { className: "gbfs-bagmap" })) });
  const content = JSON.stringify(data);
  if (content !== map.content) {
    Object.assign(map, { content, cards: data.bags.map((bag) => new Card(bag)) });
    const largest = Math.max(...data.bags.map(({ size, isBag }) => (isBag || data.bags.length === 1 ? size : 0)));
    map.node.style.setProperty("--cell", `${largest <= 64 ? 22 : largest <= 100 ? 15 : 10}px`);
    map.node.replaceChildren(legend(data), element("div", { className: "cards" }, ...map.cards.map(({ node }) => node)));
  }
  map.unfollow?.();
  map.unfollow = follow(({ touched, tree }) => map.cards.forEach((card) => card.show(touched ? tree : Infinity)));
  return () => map.unfollow();
}
