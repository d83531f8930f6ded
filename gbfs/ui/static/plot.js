// Draws a Plotly figure in place, in the colours of the app's theme.

await new Promise((onload, onerror) => {
  const src = new URL("plotly/plotly.min.js", import.meta.url);
  document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
});

const CONFIG = { displayModeBar: false, showTips: false, typesetMath: false, doubleClick: "autosize", showAxisRangeEntryBoxes: false };

const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.isConnected && JSON.stringify(sizeOf(target)) !== target.drawn.size) redraw(target);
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

function sizeOf({ clientWidth: width, clientHeight: height, drawn }) {
  return drawn.fills ? { width, height } : { width };
}

function redraw(node) {
  const { figure } = node.drawn;
  const size = sizeOf(node);
  if (!size.width) return; // hidden for now; it is drawn when it gets a size
  node.drawn.size = JSON.stringify(size);
  // Plotly writes the zoom into what it is given, so it gets a copy.
  const { data, layout } = structuredClone(figure);
  Plotly.react(node, data, { ...layout, ...size, template: themed(layout.template, node) }, CONFIG);
  node.onDrawn?.();
}

// It is as wide as its node, and if it `fills`, as high too.
export function draw(node, figure, fills = false) {
  if (!node.drawn) resized.observe(node);
  node.drawn = { figure, fills };
  redraw(node);
}

export function erase(node) {
  resized.unobserve(node);
  delete node.drawn;
  // Plotly ends a drawing in a promise, which throws if the chart has been purged meanwhile.
  setTimeout(() => node.drawn || Plotly.purge(node));
}
