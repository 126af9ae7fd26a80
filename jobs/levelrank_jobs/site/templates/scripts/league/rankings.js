// The rating table: all teams, or those of one conference, state or other class.
const APART = "No chain of games links one group of teams to another, so each group is rated and ranked apart.";
const RANK_COLUMN = { name: "rank", label: "Rank", lowFirst: true, style: "place" };
const RATING_COLUMN = { name: "rating", label: "Rating", style: "strong", cell: (team) => fixed(team.rating) };

function rankingsView(season) {
  const chosen = chosenClasses(), within = [...chosen.values()].join(", ");
  const teams = season.teams.filter((team) => [...chosen].every(([name, value]) => String(team[name]) === value));
  const { settings, since } = season.model;
  return {
    title: within,
    content: card("table", within ? `Rankings: ${within}` : "Rankings",
      html("p", { class: "lead" }, [season.about.meaning, ...settings].join(" ")),
      season.hasGroups && html("p", { class: "lead" }, APART),
      season.groupsCaution && quiet(season.groupsCaution),
      season.notes.filter((note) => note.isWarning).slice(0, 1).map(({ text }) => html("p", { class: "warning" }, text)),
      table({
        rows: teams, columns: rankingColumns(season, teams, within, since), sectionOf,
        sectionTitle: (team) => sectionTitle(season, team), tools: classChoices(season, chosen),
        textsOf: (team) => [team.team, ...data.classes.map(({ name }) => team[name])],
      })),
  };
}

// The value that the address asks of each class: "by=state&in=WV&by=size&in=AAA".
function chosenClasses() {
  const { params } = address.read(), values = params.getAll("in");
  return new Map(params.getAll("by").map((name, index) => [name, values[index]])
    .filter(([name, value]) => value && data.classes.some((each) => each.name === name)));
}

function sectionTitle(season, { rank, group }) {
  if (rank != null) return season.hasGroups && `Group ${group}`;
  return `Not ranked${season.hasGroups ? `, group ${group}` : ""}: too few games, or outside the league`;
}

const classValues = (season, { name }) =>
  [...new Set(season.teams.map((team) => team[name]).filter((value) => value != null).map(String))].sort(collator.compare);

function classChoices(season, chosen) {
  function choose(name, value) {
    const wanted = [...new Map(chosen).set(name, value)].filter(([, each]) => each);
    address.go(address.with({ by: wanted.map(([by]) => by), in: wanted.map(([, each]) => each), page: null }));
  }
  return data.classes.map((each, index) => choice(`class-${index}`, each.label,
    [["", "All"], ...classValues(season, each).map((value) => [value, value])], chosen.get(each.name) ?? "",
    (value) => choose(each.name, value)));
}

// Each team's place among those listed. Teams of other groups than the one that holds most get none.
function placesAmong(teams) {
  const ranked = teams.filter((team) => team.rank != null), sizes = new Map(), places = new Map();
  for (const { group } of ranked) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  const [main] = [...sizes].reduce((best, each) => each[1] > best[1] ? each : best, [null, 0]);
  ranked.filter((team) => team.group === main).forEach((team, index, all) =>
    places.set(team, team.rank === all[index - 1]?.rank ? places.get(all[index - 1]) : index + 1));
  return places;
}

function rankingColumns(season, teams, within, since) {
  const places = within && placesAmong(teams), sure = level(data.confidence);
  return [
    within ? { ...RANK_COLUMN, name: "place", value: (team) => places.get(team), about: `Among the teams of ${within}.` } : RANK_COLUMN,
    season.teamColumn(),
    RATING_COLUMN,
    {
      name: "low", label: "Range", style: "quiet", cell: (team) => span(team.low, team.high),
      about: `Where the true rating lies, with ${sure} confidence. Two teams can differ although their ranges overlap: ` +
        "use Compare.",
    },
    { name: "bar", label: "", unsorted: true, style: "wide bar", value: (team) => team.low, cellsFor: rangeBars },
    {
      name: "record", label: recordLabel(teams), style: teams.some((team) => record(team).length > 8) ? "wide" : "",
      cell: record, about: "Wins, losses and any ties, in the games that are rated.",
      value: (team) => (team.wins + team.ties / 2 + 0.5) / (team.games + 1),
    },
    within && { ...RANK_COLUMN, label: "Overall", style: "wide", about: "The rank among all teams." },
    season.isLatest && {
      name: "rank_change", label: "Moved", style: "wide", cell: (team) => movement(team.rank_change, 0),
      about: `Places gained or lost since ${since}.`,
    },
    {
      name: "schedule_strength", label: "Schedule", style: "wide", cell: (team) => fixed(team.schedule_strength),
      about: "The average rating of the opponents played. Higher is harder.",
    },
    ...season.model.extras.filter(({ name }) => !chosenClasses().has(name))
      .map((extra) => ({ ...describedColumn(extra), style: "wide", ...classLinks(season, extra) })),
  ];
}

function classLinks(season, { name }) {
  if (!data.classes.some((each) => each.name === name)) return {};
  return { cell: (team) => classLink(season, name, team[name]) };
}

const classLink = (season, by, value) =>
  html("a", { href: season.href("rankings", { by, in: value }) }, html("bdi", {}, value));

// Gives a function that draws a team's rating and range, on a scale that holds these teams.
function rangeBars(teams) {
  const shown = teams.filter((team) => team.low != null);
  if (!shown.length) return null;
  const place = scale(shown.flatMap((team) => [team.low, team.high]), 0, 100, 2);
  const at = (value) => `${place(value)}%`;
  return ({ low, rating, high }) => html("span", {
    class: "interval", "aria-hidden": "true", style: `--low: ${at(low)}; --middle: ${at(rating)}; --high: ${at(high)}`,
  });
}
