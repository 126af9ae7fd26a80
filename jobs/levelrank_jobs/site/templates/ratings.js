const MODELS = {
  "least-squares": "Least squares", "offense-defense": "Offense and defense",
  "dual-proportion": "Dual proportion", "bradley-terry": "Bradley-Terry",
};
// A phone shows only the first few columns.
const LEADING = ["group", "rank", "rank_change", "team", "rating", "rating_change", "se", "low", "high"];
const TOP_TEAMS = 15, MOST_DOTS = 2000;
const teamTable = new DataTable($("#table"), 25), flaggedTable = new DataTable($("#flagged"), 10);
const modelChoice = $("#model"), seasonChoice = $("#season"), axisChoice = $("#residuals select");
const modelName = ({ name }) => MODELS[name] ?? name;
let view;

// A season's rows of a table that holds all seasons. `size` names the season's count of rows.
function part(columns, seasons, index, size) {
  const start = seasons.slice(0, index).reduce((sum, season) => sum + season[size], 0);
  return columns.map((column) => ({ ...column, values: column.values.slice(start, start + seasons[index][size]) }));
}

const records = (columns) => indices(columns[0]?.values.length ?? 0).map((row) => {
  const record = Object.create(null);
  for (const { name, values } of columns) record[name] = values[row];
  return record;
});

function offer(select, choices) {
  const before = select.value;
  select.replaceChildren(...choices.map(([value, text]) => html("option", { value }, text)));
  if (choices.some(([value]) => String(value) === before)) select.value = before;
  select.hidden = choices.length < 2;
}

function show() {
  const model = data.models[modelChoice.value], index = +seasonChoice.value, fit = model.seasons[index];
  const columns = part(model.table, model.seasons, index, "teams")
    .filter(({ name }) => name !== "group" || fit.groups > 1);
  const gameColumns = part(model.games, model.seasons, index, "plotted");
  view = {
    fit, teams: records(columns), games: records(gameColumns),
    trend: index === model.seasons.length - 1 ? model.trend : [],
    inPoints: "sigma0" in fit,
  };
  $("#subtitle").textContent = [
    `${modelName(model)} ratings`, fit.season != null && `season ${fit.season}`,
    model.updated && `updated ${model.updated}`,
  ].filter(Boolean).join(" · ");
  $("#changes").textContent = model.since ? `Changes are since ${model.since}.` : "";

  const place = ({ name }) => (LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length);
  teamTable.show(columns.sort((a, b) => place(a) - place(b)));
  const flagged = view.games.filter((game) => game.flagged);
  $("#flagged").hidden = !flagged.length;
  flaggedTable.show(gameColumns.filter(({ name }) => name !== "flagged")
    .map((column) => ({ ...column, values: flagged.map((game) => game[column.name]) })));
  offer(axisChoice, [
    ["adjusted", view.inPoints ? "Expected margin" : "Chance of a home win"],
    ...(view.games.some((game) => game.margin != null) ? [["margin", "Actual margin"]] : []),
  ]);
  // Against its chance, a result can only fall on one of a few lines.
  axisChoice.selectedIndex = view.inPoints ? 0 : axisChoice.length - 1;
  showFigures(flagged.length);
  drawCharts();
}

function showFigures(flagged) {
  const { fit, games } = view;
  const figure = (label, value, digits, se) => value == null ? null : html("div", {}, html("dt", {}, label),
    html("dd", {}, digits ? fixed(value, digits) : count(value), se == null ? null : html("small", {}, ` ± ${fixed(se, digits)} SE`)));
  $("#figures").replaceChildren(...[
    figure("Teams", fit.teams), figure("Games", fit.games),
    figure("Unlinked groups", fit.groups > 1 ? fit.groups : null),
    figure("Home advantage", fit.home_advantage, 2, fit.home_advantage_se),
    figure("Game noise, S₀", fit.sigma0, 2), figure("β", fit.beta, 2, fit.beta_se),
    figure("Flagged games", games.length ? flagged : null),
  ].filter(Boolean));
}

function drawTop(section) {
  const top = view.teams.filter((team) => team.rank != null && (team.group ?? 1) === 1).slice(0, TOP_TEAMS);
  section.hidden = !top.length;
  if (!top.length) return;
  const intervals = top.some((team) => team.low != null);
  $("p", section).textContent =
    (intervals ? `Ratings with their ${+(data.confidence * 100).toFixed(4)}% intervals` : "Ratings") +
    (view.fit.groups > 1 ? ", in the largest group." : ".");
  const step = 26, bottom = top.length * step;
  const { width, add } = canvas($(".chart", section), bottom + 24, "The top teams' ratings");
  const left = Math.min(230, width * 0.44), right = width - 72;
  const ends = top.flatMap((team) => [team.low ?? team.rating, team.high ?? team.rating]);
  const x = scale(ends, left + 8, right, (right - left) / 80);
  for (const tick of x.ticks) {
    add(svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: 0, y2: bottom + 2 }),
      svg("text", { x: x(tick), y: bottom + 15, "text-anchor": "middle" }, x.label(tick)));
  }
  top.forEach((team, index) => {
    const y = (index + 0.5) * step, name = svg("text", { class: "name", x: 28, y }, team.team);
    const range = team.low == null ? "" : ` (${fixed(team.low, 2)} to ${fixed(team.high, 2)})`;
    add(svg("g", { class: "row" }, tip(`${team.team}: ${fixed(team.rating, 2)}${range}`),
      svg("rect", { y: index * step, width, height: step, rx: 5 }),
      svg("text", { x: 18, y, "text-anchor": "end" }, team.rank), name,
      team.low == null ? null : svg("line", { class: "interval", x1: x(team.low), x2: x(team.high), y1: y, y2: y }),
      svg("circle", { class: "dot", cx: x(team.rating), cy: y, r: 5.5 }),
      svg("text", { class: "value", x: width - 4, y, "text-anchor": "end" }, fixed(team.rating, 2))));
    shorten(name, left - 32);
  });
}

function drawResiduals(section) {
  const across = axisChoice.value;
  const games = view.games.filter((game) => game[across] != null);
  section.hidden = !games.length;
  if (!games.length) return;
  const sampled = view.games.length < view.fit.games;
  $("p", section).textContent = "Observed less expected, from the home side. " +
    (sampled ? `A sample of ${count(view.games.length)} of the ${count(view.fit.games)} games. ` : "") +
    (games.some((game) => game.flagged) ? "Every flagged game is shown, in red." : "No game is flagged.");
  const { x, y, add } = plot($(".chart", section), {
    xs: games.map((game) => game[across]), ys: [0, ...games.map((game) => game.residual)],
    xTitle: axisChoice.selectedOptions[0].text, yTitle: view.inPoints ? "Residual" : "Result less chance",
  });
  const size = games.length < 100 ? 4.5 : 2.6;
  add(games.sort((a, b) => a.flagged - b.flagged).map((game) => svg("circle",
    { class: game.flagged ? "flag" : "point", cx: x(game[across]), cy: y(game.residual), r: game.flagged ? 5.5 : size },
    tip([`${game.home} v ${game.away}`, game.date, game.margin != null && `margin ${game.margin}`,
      `expected ${game.adjusted}`, `line ${game.line}`].filter(Boolean).join(" · ")))));
}

function drawPrecision(section) {
  const teams = view.teams.filter((team) => team.se != null), overTime = view.trend.length > 1;
  section.hidden = !teams.length;
  if (!teams.length) return;
  $("h2", section).textContent = overTime ? "Precision through the season" : "Precision by games played";
  (overTime ? drawTrend : drawByGames)($(".chart", section), $("p", section), teams);
}

function drawTrend(box, caption) {
  caption.textContent = "The median standard error of a rating, from the games up to each date. " +
    "The band holds the middle 80% of teams.";
  const points = view.trend.map((point) => ({ ...point, day: Date.parse(point.date) / DAY }));
  const parts = points.at(-1).day - points[0].day > 540 ? { year: "numeric" } : { day: "numeric" };
  const { x, y, add } = plot(box, {
    xs: points.map((point) => point.day), ys: [0, ...points.map((point) => point.high)],
    xTitle: "Date", yTitle: "Standard error", xStep: 1,
    xLabel: (day) => new Date(day * DAY).toLocaleDateString("en", { ...parts, month: "short", timeZone: "UTC" }),
  });
  const path = (name) => points.map((point) => `${x(point.day)},${y(point[name])}`);
  add(svg("polygon", { class: "band", points: [...path("high"), ...path("low").reverse()].join(" ") }),
    svg("polyline", { class: "trend", points: path("median").join(" ") }),
    points.map((point) => svg("circle", { class: "dot", cx: x(point.day), cy: y(point.median), r: 4.5 },
      tip(`${point.date}: ${fixed(point.median, 2)}${point.sigma0 == null ? "" : ` · S₀ ${fixed(point.sigma0, 2)}`}`))));
}

function drawByGames(box, caption, teams) {
  const every = Math.ceil(teams.length / MOST_DOTS), shown = teams.filter((_, index) => index % every === 0);
  caption.textContent = `The standard error of each team's rating${every > 1 ? `, for one team in ${every}` : ""}.`;
  const { x, y, add } = plot(box, {
    xs: shown.map((team) => team.games), ys: [0, ...shown.map((team) => team.se)],
    xTitle: "Games played", yTitle: "Standard error", xStep: 1,
  });
  add(shown.map((team) => svg("circle",
    { class: "point", cx: x(team.games), cy: y(team.se), r: shown.length < 100 ? 4.5 : 2.6 },
    tip(`${team.team}: ${fixed(team.se, 2)}`))));
}

function drawCharts() {
  // Both are shown or hidden before either is measured, since they share a row.
  $("#residuals").hidden = !view.games.length;
  drawTop($("#top"));
  drawPrecision($("#precision"));
  drawResiduals($("#residuals"));
}

offer(modelChoice, data.models.map((model, index) => [index, modelName(model)]));
offer(seasonChoice, data.models[0].seasons.map((fit, index) => [index, String(fit.season)]).reverse());
modelChoice.onchange = seasonChoice.onchange = show;
axisChoice.onchange = drawCharts;
show();
let drawnWidth = document.body.clientWidth;
addEventListener("resize", () => {
  if (drawnWidth !== (drawnWidth = document.body.clientWidth)) drawCharts();
});
