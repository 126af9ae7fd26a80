// One team: where it stands, and the games that put it there.
async function teamView(season) {
  const name = address.get("name") ?? "", team = season.byName.get(name);
  if (!team) return { title: name, content: absentTeam(season, name) };
  const [details, trends, coming, outlook] = await Promise.all([
    season.details(team), trendCards(season, [team]), teamComingCard(season, team), teamOutlookCard(season, team)]);
  return {
    title: name,
    content: [
      teamSummary(season, team, details), trends.length > 0 && pair(trends),
      details ? gamesCard(season, team, details) : card("games", "Games", quiet("This league is too large to list them.")),
      (outlook || coming) && pair(coming, outlook),
    ],
  };
}

function absentTeam(season, name) {
  const near = searchTeams(season.teams, name).all.slice(0, MOST_SUGGESTIONS);
  return card("absent", html("bdi", {}, name),
    html("p", {}, `No team of this name has a rating${season.about.season == null ? "" : ` in season ${season.about.season}`}.`),
    name && html("ul", {}, near.map((team) => html("li", {}, season.teamLink(team.team)))));
}

function teamSummary(season, team, details) {
  const { rank_best: best, rank_worst: worst } = team.rank_best == null ? details ?? {} : team;
  const rivals = season.teams.filter((other) => other.group === team.group && other.rank != null).length;
  const classes = data.classes.filter(({ name }) => team[name] != null).map(({ name, label }) => {
    const place = placesAmong(season.teams.filter((other) => other[name] === team[name])).get(team);
    return html("span", {}, `${label}: `, classLink(season, name, team[name]), place && ` (No. ${count(place)})`);
  });
  const moved = (change, digits) => season.isLatest && change ? [" ", html("small", { class: "moved" }, movement(change, digits))] : null;
  const onPick = (other) => address.go(season.href("compare", { a: team.team, b: other.team }));
  const others = season.model.extras.filter(({ name }) => team[name] != null && !data.classes.some((each) => each.name === name));
  return card("summary", null,
    html("div", { class: "heading" },
      html("div", {}, html("h2", { class: "name" }, html("bdi", {}, team.team)), html("p", { class: "quiet parts" }, classes)),
      finder({ id: "compare-with", label: "Compare with…", teams: season.teams, onPick })),
    figures(
      team.rank == null ? ["Rank", "–", "Not ranked"] : [
        `Rank, of ${count(rivals)}`, [count(team.rank), moved(team.rank_change, 0)],
        best != null && (best === worst ? "No other rank is likely" : `Range ${count(best)} to ${count(worst)}`)],
      ["Rating", [fixed(team.rating), moved(team.rating_change, 2)], team.low != null && `Range ${span(team.low, team.high)}`],
      [team.ties ? "Won–lost–tied" : "Record", record(team), counted(team.games, "game")],
      ["Schedule", team.schedule_strength == null ? null : fixed(team.schedule_strength), "Opponents' average rating"]),
    others.length > 0 && html("p", { class: "parts" }, others.map(describedColumn).map(({ name, label, cell }) =>
      html("span", {}, html("span", { class: "quiet" }, `${label} `), cell?.(team) ?? team[name]))),
    quiet([
      season.about.meaning, ...season.model.settings, team.low != null && `Ranges hold the truth with ${level(data.confidence)} confidence.`,
      season.isLatest && (team.rank_change || team.rating_change) && `Arrows show the change since ${season.model.since}.`,
      sectionTitle(season, team) && `${sectionTitle(season, team)}.`, team.group > 1 && APART,
    ].filter(Boolean).join(" ")));
}

const RESULTS = { win: "W", tie: "T", loss: "L" };
const SOURCES = {
  "carried over": "Earlier seasons pull the rating", "later seasons": "Later seasons pull the rating",
  "starting point": "A new team is first taken to be like its opponents, which pulls the rating",
};
const VENUES = { home: "Home", away: "Away", neutral: "Neutral" };

function resultCell({ result, scored, allowed, flagged }) {
  return [
    html("span", { class: `result ${result}`, title: result }, RESULTS[result]),
    scored != null && ` ${scored}–${allowed}`,
    flagged ? html("span", { class: "down", title: "This score is far from what was expected" }, " ⚑") : null,
  ];
}

function gamesCard(season, team, { games, carried }) {
  const opponent = (game) => season.numbered[game.opponent].team, { pullDigits } = season.about;
  const largest = games.reduce((size, game) => Math.max(size, Math.abs(game.pull)), 1e-9);
  const isLong = games.length > 0 && games.at(-1).date - games[0].date >= YEAR;
  const columns = [
    { name: "date", label: "Date", isText: true, style: "quiet", cell: (game) => (isLong ? fullDate : shortDate)(game.date) },
    { name: "opponent", label: "Opponent", isText: true, style: "wraps", value: opponent, cell: (game) => season.rankedLink(opponent(game)) },
    { name: "venue", label: "Venue", isText: true, style: "quiet", cell: (game) => VENUES[game.venue] },
    {
      name: "result", label: "Result", isText: true, cell: resultCell,
      value: (game) => game.scored == null ? game.result : game.scored - game.allowed,
      about: `This team's score comes first.${games.some((game) => game.flagged) ? " ⚑ marks a score so unlikely that it may be a typing error." : ""}`,
    },
    {
      name: "performance", label: "Played like", style: "wide", cell: (game) => fixed(game.performance),
      about: "The rating that this game alone would give, from the opponent, the venue and the margin.",
    },
    {
      name: "win_probability", label: "Chance", style: "wide", cell: (game) => percent(game.win_probability),
      about: "The chance of winning that today's ratings give this game.",
    },
    new Set(games.map((game) => game.weight)).size > 1 &&
      { name: "weight", label: "Weight", style: "wide", cell: (game) => fixed(game.weight), about: "How much the game counts." },
    {
      name: "pull", label: "Effect", style: "strong", cell: (game) => signed(game.pull, pullDigits),
      about: "How far the game pulls the rating up or down. The rating rests where the pulls balance, so a narrow win " +
        "over a weak team can pull it down, and a close loss to a strong one can lift it.",
    },
    {
      name: "bar", label: "", unsorted: true, style: "wide bar", value: (game) => game.pull,
      cell: (game) => html("span", { class: `pull ${game.pull > 0 ? "up" : "down"}`, style: `--size: ${Math.abs(game.pull) / largest}` }),
    },
  ];
  return card("games", "The games behind the rating", bestAndWorst(season, games),
    carried.filter(({ pull }) => pull).map(({ source, pull }) =>
      html("p", { class: "carried" }, `${SOURCES[source] ?? source} ${pull > 0 ? "up" : "down"}: `, html("b", {}, signed(pull, pullDigits)))),
    games.length === 0 ? quiet("None yet this season.") : table({ key: "games-", rows: games.length > 100 ? games.slice().reverse() : games, columns, pageSize: 100 }));
}

// In a history of many years, an old rout says little about today's rating.
function bestAndWorst(season, games) {
  const recent = games.filter((game) => game.date == null || game.date > season.about.lastDay - YEAR);
  const byPull = recent.sort((a, b) => b.pull - a.pull), [best, worst] = [byPull[0], byPull.at(-1)];
  if (recent.length < 3 || !(best.pull > 0 && worst.pull < 0)) return null;
  const game = ({ result, scored, allowed, opponent }) => [
    `the ${scored == null ? "" : `${scored}–${allowed} `}${{ win: "win over", tie: "tie with", loss: "loss to" }[result]} `,
    season.teamLink(season.numbered[opponent].team)];
  const opening = recent.length < games.length ? "In the past year, what" : "What";
  return html("p", { class: "lead" }, `${opening} helped most was `, game(best), ". What hurt most was ", game(worst), ".");
}
