// How the ratings were made, the games that look wrong, and the operator's checks.
const bullets = (items) => html("ul", { class: "notes" }, items.map((item) => html("li", {}, item)));

function aboutView(season) {
  const { model, about } = season, notes = [...new Set(season.notes.map((note) => note.text))];
  const others = data.models.filter((other) => other !== model).map((other) =>
    [html("a", { href: address.with({ model: other.name }) }, other.label), `: ${other.method}`]);
  return {
    content: [
      card("about", "What the ratings mean", html("p", { class: "lead" }, about.meaning), html("p", { class: "lead" }, model.method),
        figures(["Teams", count(season.teams.length)], ["Games", count(about.games)], ...about.facts),
        model.settings.length > 0 && [html("h3", {}, "Settings that shaped them"), bullets(model.settings)],
        others.length > 0 && [html("h3", {}, "Other ratings of this league"), bullets(others)]),
      notes.length > 0 && card("notes", "About the games", bullets(notes)),
    ],
  };
}

function flagsTable(season, rows, key, more) {
  const teamLink = (game, side) => {
    const text = html("bdi", {}, game[side]), isHeld = season.model.seasons.some((each) => each.season === game.season);
    return isHeld ? html("a", { href: address.of("team", { name: game[side], season: game.season, model: address.get("model") }) }, text) : text;
  };
  const side = (name, label) => ({ name, label, isText: true, style: "wraps", cell: (game) => teamLink(game, name) });
  return table({
    key, rows, pageSize: 25, textsOf: rows.length > 25 && ((game) => [game.home, game.away, game.season]),
    columns: [
      { name: "season", label: "Season", isText: true, style: rows.some((game) => game.date != null) ? "wide" : "" },
      { name: "date", label: "Date", isText: true, style: "quiet wraps", cell: (game) => fullDate(game.date) },
      side("home", "Home"),
      {
        name: "score", label: "Score", style: "strong", value: (game) => game.home_score ?? game.result,
        cell: (game) => game.home_score == null ? ["lost to", "tied", "beat"][2 * game.result] : `${game.home_score}–${game.away_score}`,
      },
      side("away", "Away"), ...more,
    ],
  });
}

async function flagsView(season) {
  const rows = await loadRows(data.flags.piece);
  const expected = {
    name: "expected", label: "Expected", style: "wide", cell: (game) => signed(game.expected, 1),
    about: `The home team's margin in ${data.unit}, as the ratings have it.`,
  };
  return {
    content: card("flagged", "Flagged games", html("p", { class: "lead" }, data.flags.remark),
      rows.length > 0 && flagsTable(season, rows, "", [expected])),
  };
}

async function operatorView(season) {
  const [flags, games] = await Promise.all([loadRows(data.flags.piece), loadRows(season.about.checks)]);
  const places = [{ name: "file", label: "File", isText: true }, { name: "line", label: "Line", lowFirst: true }];
  const fit = Object.entries(season.about.summary).map(([name, value]) =>
    html("div", {}, html("dt", {}, name), " ", html("dd", {}, typeof value === "number" ? +value.toPrecision(6) : String(value))));
  return {
    title: "For the operator",
    content: [
      card("operator", "For the operator", quiet("For whoever keeps the results and runs the ratings."),
        bullets(data.operatorNotes), html("h3", {}, "This fit"), html("dl", { class: "key" }, fit)),
      flags.length > 0 && card("flagged", "Where the flagged games are", flagsTable(season, flags, "flags-", places)),
      pair(residualsCard(season, games), precisionCard(season)),
    ],
  };
}

function residualsCard(season, games) {
  if (!games.length) return null;
  const { inPoints, games: played } = season.about, name = (number) => season.numbered[number].team;
  const points = games.slice().sort((a, b) => a.flagged - b.flagged).map((game) => ({
    x: game.adjusted, y: game.residual, ...(game.flagged && { style: "flag", r: 5 }),
    words: () => html("span", {}, season.teamLink(name(game.home)), " v ", season.teamLink(name(game.away)),
      game.date != null && `, ${fullDate(game.date)}`, `: expected ${fixed(game.adjusted)}, residual ${signed(game.residual)}`),
  }));
  return card("residuals", "Residuals",
    quiet("Observed less expected, from the home side. ", games.length < played && `A sample of ${count(games.length)} of the ${count(played)} games. `,
      games.some((game) => game.flagged) && "Every flagged game is shown, in red."),
    scatterChart({ description: "Residuals", points, x: { title: inPoints ? "Expected margin" : "Chance of a home win" }, y: { title: "Residual", values: [0] } }));
}

function precisionCard(season) {
  const MOST_POINTS = 2000, { precision } = season.about, y = { title: "Standard error", values: [0] };
  if (precision.length > 1) {
    const points = precision.map(([x, low, median, high]) => ({ x, y: median, low, high, words: `${fixed(median)} (${span(low, high)})` }));
    return card("precision", "Precision through the season",
      quiet("The median standard error of a rating. The band holds the middle 80% of teams."),
      lineChart({ description: "Standard error by date", series: [{ points }], x: { isDate: true, words: fullDate }, y }));
  }
  const every = Math.ceil(season.teams.length / MOST_POINTS);
  const points = season.teams.filter((team, index) => team.se != null && index % every === 0).map((team) =>
    ({ x: team.games, y: team.se, words: () => html("span", {}, season.teamLink(team.team), `: ${fixed(team.se)}`) }));
  return points.length > 0 && card("precision", "Precision by games played",
    quiet(`The standard error of each team's rating${every > 1 ? `, for one team in ${every}` : ""}.`),
    scatterChart({ description: "Standard error by games played", points, x: { title: "Games played", leastStep: 1 }, y }));
}
