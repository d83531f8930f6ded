// Draws a Plotly figure in place, in the colours of the app's theme.

await new Promise((onload, onerror) => {
  const src = new URL("plotly/plotly.min.js", import.meta.url);
  document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
});

const CONFIG = { displayModeBar: false, showTips: false, typesetMath: false, doubleClick: "autosize", showAxisRangeEntryBoxes: false };

const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.isConnected && target.clientWidth !== target.drawn?.width) redraw(target);
  }
});

function themed(template, node) {
  const style = getComputedStyle(node);
  const [ink, paper, family] = ["text-color", "background-color", "font"].map((name) =>
    style.getPropertyValue(`--st-${name}`).trim(),
  );
  const { layout } = template;
  const font = { ...layout.font, color: ink, family };
  const hoverlabel = { ...layout.hoverlabel, font, bgcolor: paper, bordercolor: ink };
  return { layout: { ...layout, font, hoverlabel, colorway: [ink] } };
}

function redraw(node) {
  const { figure } = node.drawn;
  const width = node.clientWidth;
  if (!width) return; // hidden for now; it is drawn when it gets a size
  node.drawn.width = width;
  // Plotly writes the zoom into what it is given, so it gets a copy.
  const { data, layout } = structuredClone(figure);
  Plotly.react(node, data, { ...layout, width, template: themed(layout.template, node) }, CONFIG);
  node.onDrawn?.();
}

export function draw(node, figure) {
  if (!node.drawn) resized.observe(node);
  node.drawn = { figure };
  redraw(node);
}

export function erase(node) {
  resized.unobserve(node);
  delete node.drawn;
  // Plotly ends a drawing in a promise, which throws if the chart has been purged meanwhile.
  setTimeout(() => node.drawn || Plotly.purge(node));
}
