const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const tip = (text) => svg("title", {}, text);
const DAY = 864e5;

// A linear scale over some values, with about `wanted` round ticks.
function scale(values, from, to, wanted, leastStep = 0) {
  let low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  const pad = (high - low) * 0.04 || 1;
  low -= low === 0 ? 0 : pad;
  high += pad;
  const rough = Math.max((high - low) / Math.max(wanted, 2), leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.8);
  const first = Math.ceil(low / step);
  const place = (value) => +(from + ((value - low) / (high - low)) * (to - from)).toFixed(1);
  place.ticks = indices(Math.floor(high / step) - first + 1).map((index) => (first + index) * step);
  place.label = (value) => fixed(value, Math.max(0, -Math.floor(Math.log10(step))));
  return place;
}

function canvas(box, height, description) {
  const width = box.clientWidth;
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description });
  box.replaceChildren(root);
  return { width, add: (...nodes) => filled(root, {}, nodes) };
}

// Axes that hold xs and ys. Gives the two scales, and a way to add marks.
function plot(box, { xs, ys, xTitle, yTitle, xLabel, xStep }) {
  const height = 320, left = 52, bottom = height - 44;
  const { width, add } = canvas(box, height, `${yTitle} against ${xTitle}`);
  const x = scale(xs, left, width - 12, width / 95, xStep), y = scale(ys, bottom, 8, 6);
  for (const tick of y.ticks) {
    add(svg("line", { class: tick ? "grid" : "zero", x1: left, x2: width - 12, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick), "text-anchor": "end" }, y.label(tick)));
  }
  for (const tick of x.ticks) {
    const anchor = x(tick) > width - 30 ? "end" : "middle";
    add(svg("text", { x: x(tick), y: bottom + 14, "text-anchor": anchor }, (xLabel ?? x.label)(tick)));
  }
  add(svg("text", { x: (left + width) / 2, y: height - 8, "text-anchor": "middle" }, xTitle),
    svg("text", { transform: `translate(7 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle" }, yTitle));
  return { x, y, add };
}

// Cut a drawn text until it fits.
function shorten(node, room) {
  const letters = [...node.textContent].slice(0, 80);
  while (letters.length > 1 && node.getComputedTextLength() > room) {
    letters.pop();
    node.textContent = `${letters.join("")}…`;
  }
}
