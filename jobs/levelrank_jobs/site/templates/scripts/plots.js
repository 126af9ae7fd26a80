// The two kinds of chart: lines through time, and scattered points.
const MOST_LINES = 6;
const swatch = (index) => html("i", { class: `swatch series-${index % MOST_LINES}` });

// Each series has a `name` and `points` of { x, y, words }, in order. Alone, a series shows the
// band from its points' `low` to `high`. `x.words(value)` names a place on the horizontal axis,
// and `x.first` is the place to read out at first, if not the last.
function lineChart({ description, series, x, y = {} }) {
  return chartBox((box, width) => {
    const points = series.flatMap((line) => line.points);
    const band = series.length === 1 ? points.filter((point) => point.low != null) : [];
    const { root, across, up, top, bottom } = axes(width, width < 500 ? 220 : 270, description,
      { ...x, values: points.map((point) => point.x) },
      { ...y, values: [...points.map((point) => point.y), ...bandEnds(band), ...(y.values ?? [])] });
    const height = (value) => Math.min(Math.max(up(value), top), bottom);
    const path = (along, name) => along.map((point) => `${across(point.x)},${height(point[name])}`);
    const dot = (point, r) => svg("circle", { class: "dot", cx: across(point.x), cy: up(point.y), r });
    fill(root, {}, [
      band.length > 1 &&
        svg("polygon", { class: "band", points: [...path(band, "high"), ...path(band, "low").reverse()].join(" ") }),
      series.map((line, index) => svg("g", { class: `series-${index}` },
        svg("polyline", { class: "line", points: path(line.points, "y").join(" ") }),
        line.points.length * 14 < width && line.points.map((point) => dot(point, 3.5)))),
    ]);

    const places = [...new Set(points.map((point) => point.x))].sort((a, b) => a - b);
    const eachAt = (place, show) => series.map((line, index) => {
      const point = line.points.find((each) => each.x === place);
      return point && show(point, line, index);
    });
    const spots = places.map((place) => ({
      x: across(place),
      marks: () => [svg("line", { class: "zero", x1: across(place), x2: across(place), y1: top, y2: bottom }),
        eachAt(place, (point, _, index) => svg("g", { class: `series-${index}` }, dot(point, 5.5)))],
      words: () => [html("b", {}, x.words(place)), eachAt(place, (point, line, index) =>
        html("span", {}, series.length > 1 && [swatch(index), html("bdi", {}, line.name), " "], point.words))],
    }));
    box.replaceChildren(root, readout(root, spots, places.indexOf(x.first ?? places.at(-1))));
  });
}

// The first weeks' ranges are so wide that they would flatten the line, so they run off the chart.
function bandEnds(band) {
  const widths = band.map((point) => point.high - point.low).sort((a, b) => a - b);
  const usual = widths[Math.floor((widths.length - 1) / 2)];
  return band.filter((point) => point.high - point.low <= 1.6 * usual).flatMap((point) => [point.low, point.high]);
}

// A point has { x, y, words() }, and may have a `style`, a radius `r` and the ends of a `reach` in y.
function scatterChart({ description, points, x, y, diagonal }) {
  return chartBox((box, width) => {
    const { root, across, up } = axes(width, width < 500 ? 280 : 320, description,
      { ...x, values: [...points.map((point) => point.x), ...(x.values ?? [])] },
      { ...y, values: [...points.flatMap((point) => [point.y, ...(point.reach || [])]), ...(y.values ?? [])] });
    const radius = points.length < 100 ? 4.5 : 2.5;
    const circle = (point, style, r) => svg("circle", { class: style, cx: across(point.x), cy: up(point.y), r });
    fill(root, {}, [
      diagonal && svg("polyline", { class: "diagonal", points: diagonal.map((end) => `${across(end)},${up(end)}`).join(" ") }),
      points.filter((point) => point.reach).map(({ x: place, reach }) =>
        svg("line", { class: "zero", x1: across(place), x2: across(place), y1: up(reach[0]), y2: up(reach[1]) })),
      points.map((point) => circle(point, point.style ?? "point", point.r ?? radius)),
    ]);
    const spots = points.slice().sort((a, b) => a.x - b.x).map((point) => ({
      x: across(point.x), y: up(point.y), marks: () => circle(point, "ring", (point.r ?? radius) + 3), words: point.words,
    }));
    box.replaceChildren(root, readout(root, spots));
  });
}

// A rating, with its range and rank, as a point of a line.
const ratingPoint = (x, { rating, low, high, rank }) => ({
  x, y: rating, low, high,
  words: [html("b", {}, fixed(rating)), low != null && ` (${span(low, high)})`, rank != null && `, No. ${count(rank)}`],
});

// The teams that the address names, or else the first few, with controls to add and remove them.
function teamChooser(teams) {
  const named = address.read().params.getAll("team");
  const chosen = (named.length ? named.map((name) => teams.find((team) => team.team === name)) : teams.slice(0, 4))
    .filter(Boolean).slice(0, MOST_LINES);
  const choose = (list) => address.go(address.with({ team: list.map((team) => team.team) }));
  const chip = (team, index) => html("button", {
    id: `chosen-${index}`, class: "chip", "aria-label": `Remove ${team.team}`,
    onclick: () => chosen.length > 1 && choose(chosen.filter((other) => other !== team)),
  }, swatch(index), html("bdi", {}, team.team), chosen.length > 1 && " ×");
  const onPick = (team) => choose([...new Set([...chosen, team])].slice(-MOST_LINES));
  const controls = html("div", { class: "tools" },
    finder({ id: "add-team", label: "Add a team", teams, onPick }), chosen.map(chip));
  return { chosen, controls };
}
