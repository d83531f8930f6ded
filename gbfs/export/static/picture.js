// A Plotly figure as a picture for print: dark on white, whatever the app's theme.

const FONT = { family: "Arial, Helvetica, sans-serif", size: 14 };
const LINE = 20;
const EDGE = 12;
const LEAST_WIDTH = 840;
const SCALE = 2.5; // to 2,100 pixels, which is 7 inches at 300 to the inch
// PNG's pHYs chunk for that resolution, and its place after the header. Without it, a page layout assumes 96.
const RESOLUTION = [0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118];
const HEADER_BYTES = 33;

export function onPaper(figure) {
  const { data, layout } = structuredClone(figure);
  Object.assign(layout.template.layout.font, FONT);
  // The margins were measured for the app's narrower font.
  if (layout.margin?.r) layout.margin.r *= 1.2;
  for (const name in layout) if (/^[xy]axis\d*$/.test(name)) layout[name].automargin = true;
  return { data, layout: { ...layout, paper_bgcolor: "#fff" } };
}

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.append(...children);
  return node;
}

// The title and the lines of the footnote go around Plotly's drawing, so that they cannot collide with it.
export async function toSvg(figure, shownWidth, title, footnote) {
  const { height } = figure.layout;
  const width = Math.max(LEAST_WIDTH - 2 * EDGE, shownWidth);
  const config = { typesetMath: false };
  const address = await Plotly.toImage({ ...onPaper(figure), config }, { format: "svg", width, height });
  const text = decodeURIComponent(address.slice(address.indexOf(",") + 1));
  const drawing = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const top = title ? 2 * LINE : EDGE;
  drawing.setAttribute("x", EDGE);
  drawing.setAttribute("y", top);
  const size = { width: width + 2 * EDGE, height: top + height + LINE * (footnote.length + 0.5) };
  const line = (words, y, look) => svgElement("text", { x: EDGE + 8, y, "font-family": FONT.family, ...look }, words);
  const sheet = svgElement(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
    svgElement("rect", { ...size, fill: "#fff" }),
    drawing,
    line(title, 1.3 * LINE, { "font-size": 16, fill: figure.layout.template.layout.font.color }),
    ...footnote.map((words, at) => line(words, top + height + LINE * (at + 1), { "font-size": 14, fill: "#566070" })),
  );
  return new Blob([new XMLSerializer().serializeToString(sheet)], { type: "image/svg+xml" });
}

export async function toPng(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * SCALE, image.height * SCALE);
  canvas.getContext("2d", { alpha: false }).drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  const png = await canvas.convertToBlob();
  return new Blob([png.slice(0, HEADER_BYTES), Uint8Array.from(RESOLUTION), png.slice(HEADER_BYTES)], { type: png.type });
}
