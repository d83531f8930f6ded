// One chart, which can be saved, and can report the points that were clicked or lassoed.

import { SaveMenu } from "./menu.js";
import { post } from "./outbox.js";
import { draw, erase } from "./plot.js";

export default function ({ parentElement, data, setTriggerValue }) {
  const node = (parentElement.chart ??= parentElement.appendChild(document.createElement("div")));
  node.className = "gbfs-chart";
  node.onDrawn = () => {
    for (const name of ["plotly_click", "plotly_selected"]) {
      node.removeAllListeners(name);
      if (data.selectable) node.on(name, report);
    }
  };

  function report(event) {
    if (!event?.points?.length) return;
    const points = event.points.map(({ curveNumber, pointNumber, x, y, customdata }) => ({
      trace: curveNumber,
      index: pointNumber,
      x: x ?? null,
      y: y ?? null,
      customdata,
    }));
    setTriggerValue("points", points);
    // The outline has done its job; left in place, it would be reported again after each redraw.
    if (event.selections?.length) Plotly.update(node, { selectedpoints: null }, { selections: [] });
  }

  const menu = (parentElement.menu ??= new SaveMenu(parentElement));
  menu.show(data, (asked) => post(() => setTriggerValue("numbers", asked)));
  draw(node, JSON.parse(data.figure), data.fills);
  return () => erase(node);
}
