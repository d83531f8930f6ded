// Keeps the address in step with the page, and copies it. With no query there is nothing to link to.

import { follow } from "./cursor.js";
import { element } from "./dom.js";

const WRITE_MS = 250; // browsers refuse a history that changes too often
const LOCAL = /^(localhost|.*\.localhost|127\..*|0\.0\.0\.0|\[::1?\])$/;

let heeded;

class Link {
  constructor(parent) {
    this.path = location.pathname;
    this.field = element("input", { readOnly: true, ariaLabel: "Link" });
    this.said = element("p", { role: "status" });
    this.card = element("div", { className: "card", hidden: true }, this.said, this.field);
    const button = element("button", { onclick: () => this.copy() }, "Copy link");
    this.node = element("div", { className: "gbfs-link" }, button, this.card);
    this.field.onblur = () => (this.card.hidden = true);
    this.field.onkeydown = ({ key }) => key === "Escape" && button.focus();
    parent.append(this.node);
  }

  get address() {
    const query = [this.data.query, this.data.query && this.tree != null && `tree=${this.tree}`].filter(Boolean);
    return location.origin + this.path + (query.length ? `?${query.join("&")}` : "");
  }

  show(data) {
    this.data = data;
    this.node.hidden = !data.query;
    if (data.asked && data.asked.id !== heeded) {
      heeded = data.asked.id;
      this.wanted = /^\d+$/.test(data.asked.tree) ? Number(data.asked.tree) : null;
    }
    this.write();
  }

  // A link's cursor waits until the fit has come that far, or the visitor has taken over.
  moved(player) {
    if (this.wanted != null && (player.touched || player.last >= this.wanted)) {
      const tree = this.wanted;
      this.wanted = null;
      if (!player.touched) return player.seek(tree);
    }
    const tree = this.wanted ?? (player.touched ? player.tree : null);
    if (tree !== this.tree) this.write();
    this.tree = tree;
  }

  write() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (location.pathname === this.path) history.replaceState(history.state, "", this.address);
    }, WRITE_MS);
  }

  // navigator.clipboard does not exist on plain HTTP, which is how a room is served.
  copy() {
    this.card.hidden = false;
    this.field.value = this.address;
    this.field.focus();
    this.field.select();
    const done = document.execCommand("copy") ? "Copied." : "Copy it from here.";
    const reach = LOCAL.test(location.hostname)
      ? "This link works only on this computer. For a class, start with “gbfs --server.address 0.0.0.0” and copy it at the network address."
      : "It works for anyone who can reach this server.";
    this.said.textContent = [done, reach, this.data.remark].join(" ");
  }
}

export default function ({ parentElement, data }) {
  const link = (parentElement.link ??= new Link(parentElement));
  link.show(data);
  link.unfollow?.();
  link.unfollow = data.hasCursor ? follow((player) => link.moved(player)) : null;
  return () => {
    link.unfollow?.();
    clearTimeout(link.timer);
  };
}
