// What all charts share: axes, redrawing at a new width, and reading a point without a mouse.
const chartDrawers = new WeakMap();
const MARGIN = { left: 46, right: 14, top: 10, bottom: 28 };

// `draw(box, width)` is called once the box is on the page, and whenever the page's width changes.
function chartBox(draw) {
  const box = html("div", { class: "chart" });
  chartDrawers.set(box, draw);
  return box;
}

function drawCharts() {
  for (const box of document.querySelectorAll(".chart")) chartDrawers.get(box)(box, box.clientWidth);
}
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth === innerWidth) return;
  drawnWidth = innerWidth;
  drawCharts();
});

// A linear scale from the values' range to pixels, with about `wanted` round ticks.
function scale(values, from, to, wanted, leastStep = 0) {
  let low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  const padding = (high - low) * 0.03 || 1;
  low -= padding;
  high += padding;
  const rough = Math.max((high - low) / Math.max(wanted, 2), leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.8);
  const first = Math.ceil(low / step), digits = Math.max(0, -Math.floor(Math.log10(step)));
  const place = (value) => +(from + ((value - low) / (high - low)) * (to - from)).toFixed(1);
  const ticks = indices(Math.floor(high / step) - first + 1).map((index) => (first + index) * step);
  return Object.assign(place, { low, high, ticks, label: (value) => fixed(value, digits) });
}

// The same for days, with ticks at the start of a month or a year where the span is long enough.
function dateScale(days, from, to, wanted) {
  const place = scale(days, from, to, wanted, 1), months = (place.high - place.low) / 30.4;
  if (months < 3) return Object.assign(place, { label: shortDate });
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600].find((each) => months / each <= wanted) ?? 1200;
  const start = new Date(place.low * DAY), firstMonth = 12 * start.getUTCFullYear() + start.getUTCMonth();
  const ticks = indices(Math.ceil(months / step) + 2)
    .map((index) => (Math.floor(firstMonth / step) + index) * step)
    .map((month) => Date.UTC(Math.floor(month / 12), month % 12) / DAY)
    .filter((day) => day >= place.low && day <= place.high);
  const parts = step >= 12 ? { year: "numeric" } : months > 12 ? { month: "short", year: "numeric" } : { month: "short" };
  return Object.assign(place, { ticks, label: dateFormat(parts) });
}

// `x` and `y` each have `values`, and may have a `title`, a `label(value)`, `isDate` and `leastStep`.
function axes(width, height, description, x, y) {
  const top = MARGIN.top + (y.title ? 18 : 0), bottom = height - MARGIN.bottom - (x.title ? 18 : 0);
  const right = width - MARGIN.right;
  const across = (x.isDate ? dateScale : scale)(x.values, MARGIN.left, right, width / 85, x.leastStep);
  const up = scale(y.values, bottom, top, 5);
  const root = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description, tabindex: 0 },
    up.ticks.map((tick) => [
      svg("line", { class: tick ? "grid" : "zero", x1: MARGIN.left, x2: right, y1: up(tick), y2: up(tick) }),
      svg("text", { x: MARGIN.left - 8, y: up(tick), "text-anchor": "end" }, (y.label ?? up.label)(tick))]),
    across.ticks.map((tick) => svg("text",
      { x: across(tick), y: bottom + 15, "text-anchor": across(tick) > width - 28 ? "end" : "middle" },
      (x.label ?? across.label)(tick))),
    x.title && svg("text", { x: (MARGIN.left + right) / 2, y: height - 9, "text-anchor": "middle" }, x.title),
    y.title && svg("text", { x: 0, y: 8 }, y.title));
  return { root, across, up, top, bottom };
}

// Let a tap, the mouse or the arrow keys pick one of `spots`, and put its words under the chart.
// A spot has `x` in pixels, perhaps `y`, `marks()` to draw and `words()` to show.
function readout(root, spots, first) {
  const words = html("p", { class: "readout", "aria-live": "polite" }), marks = svg("g", { class: "picked" });
  let picked = -1;
  function pick(index) {
    if (index === picked || !spots[index]) return;
    picked = index;
    replaceContent(marks, spots[index].marks());
    replaceContent(words, spots[index].words());
  }
  function onPointer(event) {
    const box = root.getBoundingClientRect(), zoom = root.viewBox.baseVal.width / box.width;
    const x = (event.clientX - box.left) * zoom, y = (event.clientY - box.top) * zoom;
    const distances = spots.map((spot) => Math.hypot(spot.x - x, (spot.y ?? y) - y));
    pick(distances.indexOf(distances.reduce((a, b) => Math.min(a, b))));
  }
  function onkeydown(event) {
    const target = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: spots.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    pick(target);
  }
  fill(root, { onpointerdown: onPointer, onpointermove: onPointer, onkeydown }, [marks]);
  if (first == null) words.append(html("span", { class: "quiet hint" }, "Tap a point, or use the arrow keys, to read it."));
  else pick(first);
  return words;
}
