// Two teams: which is better, how sure that is, and who would win.
async function compareView(season) {
  const names = [address.get("a"), address.get("b")];
  if (names.every((name) => name == null)) names.splice(0, 2, ...season.teams.slice(0, 2).map((team) => team.team));
  const teams = names.map((name) => season.byName.get(name));
  const box = (side, index) => finder({
    id: `team-${side}`, label: index ? "Second team" : "First team", teams: season.teams, value: names[index] ?? "",
    onPick: (team) => address.go(season.href("compare", { a: names[0], b: names[1], [side]: team.team })),
  });
  const chooser = html("div", { class: "versus" }, box("a", 0), html("span", { class: "quiet" }, "and"), box("b", 1));
  const alone = (message) => ({ content: card("compare", "Compare two teams", chooser, html("p", { class: "lead" }, message)) });
  const absent = names.find((name, index) => name != null && !teams[index]);
  if (absent) return alone(`${absent} has no rating here. Choose another team.`);
  if (!teams[0] || !teams[1] || teams[0] === teams[1]) return alone("Choose two different teams.");
  if (teams[0].group !== teams[1].group) {
    return alone(`${names[0]} and ${names[1]} cannot be compared: no chain of games links them.`);
  }
  const details = await Promise.all(teams.map((team) => season.details(team)));
  const result = await comparison(season, ...(details[0] ? details : teams));
  return {
    title: names.join(" and "),
    content: [
      card("compare", "Compare two teams", chooser, verdict(season, teams, result), season.groupsCaution && quiet(season.groupsCaution)),
      pair(sideBySide(season, teams), (await trendCards(season, teams))[0]),
      details[0] && commonOpponents(season, teams, details),
    ],
  };
}

function verdict(season, teams, { margin, low, high, p, chance, isClear, isExact }) {
  const [better, worse] = margin >= 0 ? teams : teams.slice().reverse();
  const lead = [season.teamLink(better.team), ` rates ${season.amount(Math.abs(margin))} above `, season.teamLink(worse.team)];
  if (p == null) return html("p", { id: "verdict", class: "lead" }, lead, ", but this page cannot say how sure that is.");
  const overlap = better.low < worse.high, range = margin >= 0 ? span(low, high) : span(-high, -low);
  const test = `at ${level(data.confidence)} confidence (${p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`})`;
  const share = (team, value, index) => html("div", { class: `series-${index}` }, html("b", {}, percent(value)), html("bdi", {}, team.team));
  return html("div", { id: "verdict" },
    html("p", { class: "verdict" }, isClear ? [html("bdi", {}, better.team), " is the better team."] : "Too close to call."),
    html("p", { class: "lead" }, lead, `, and ${isClear ? "is" : "cannot be called"} the better team ${test}. The true gap may be anything from ${range}.`,
      isClear && overlap && " The teams' own ranges overlap, but the gap between two ratings is better known than those ranges suggest."),
    html("h3", {}, "Chance of winning one game"),
    html("div", { class: "shares" }, share(teams[0], chance, 0), share(teams[1], 1 - chance, 1)),
    html("div", { class: "split", style: `--chance: ${chance}`, "aria-hidden": "true" }),
    quiet("On neutral ground, in a game that must have a winner."),
    !isExact && quiet(season.about.pairs.accuracy));
}

function sideBySide(season, teams) {
  const line = (label, show) => html("tr", {}, html("th", { scope: "row", class: "text" }, label),
    teams.map((team) => html("td", { class: "number" }, show(team))));
  return card("side-by-side", "Side by side", html("table", { class: "data" },
    html("thead", {}, html("tr", {}, html("td", {}), teams.map((team, index) =>
      html("th", { scope: "col", class: "number wraps" }, swatch(index), season.teamLink(team.team))))),
    html("tbody", {},
      line("Rank", (team) => team.rank == null ? "Not ranked" : count(team.rank)),
      line("Rating", (team) => html("b", {}, fixed(team.rating))),
      teams[0].low != null && line("Range", (team) => span(team.low, team.high)),
      line(recordLabel(teams), record),
      line("Schedule", (team) => team.schedule_strength == null ? null : fixed(team.schedule_strength)))));
}

function commonOpponents(season, teams, [one, other]) {
  const LATEST = 4, against = (details, number) => details.games.filter((game) => game.opponent === number).slice(-LATEST);
  const results = (games) => html("span", { class: "results" }, games.map((game) => html("span", {}, resultCell(game))));
  const met = new Set(other.games.map((game) => game.opponent)), meetings = against(one, other.team);
  const rows = [...new Set(one.games.map((game) => game.opponent))].filter((number) => met.has(number))
    .sort((a, b) => a - b).map((number) => ({ team: season.numbered[number].team, number }));
  const side = (details, index) => ({
    name: `side-${index}`, label: teams[index].team, isText: true, unsorted: true, style: "wraps",
    value: (row) => row.number, cell: (row) => results(against(details, row.number)),
  });
  const opponent = { ...season.teamColumn("team", "Opponent"), style: "wraps", cell: (row) => season.rankedLink(row.team) };
  return card("common", "Games in common",
    meetings.length ? html("p", { class: "lead" }, "Latest meetings, from ", html("bdi", {}, teams[0].team), "'s side: ", results(meetings))
      : quiet("They have not met in these games."),
    rows.length ? table({ key: "common-", rows, columns: [opponent, side(one, 0), side(other, 1)], pageSize: 20 })
      : quiet("They have no opponent in common."));
}
