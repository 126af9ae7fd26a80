// Standings, coming games and the projection, where the job has them. All are of the latest season.
async function publishedView(season, name, title) {
  const { piece, remark } = data[name], rows = await loadRows(piece), packed = (await loadPiece(piece)).rows;
  const columns = packed.map((column) => column.name === "team" ? season.teamColumn() : describedColumn(column));
  const tables = [...new Set(rows.map((row) => row.table))].filter(Boolean);
  const chosen = tables.find((each) => each === address.get("in")) ?? "";
  const tools = tables.length > 1 && choice("section", "Show", [["", "All"], ...tables.map((each) => [each, each])],
    chosen, (value) => address.go(address.with({ in: value, page: null })));
  const shown = chosen ? rows.filter((row) => row.table === chosen) : rows;
  return {
    title: chosen && `${title}: ${chosen}`,
    content: card(name, title, remark && html("p", { class: "lead" }, remark),
      table({ rows: shown, tools, textsOf: describedTexts(packed), ...byTable(shown, columns) })),
  };
}

const standingsView = (season) => publishedView(season, "standings", "Standings");
const projectionView = (season) => publishedView(season, "projection", "How the season may end");

async function teamOutlookCard(season, team) {
  if (!data.projection || !season.isLatest) return null;
  const { piece, places, remark } = data.projection;
  const [packed, byPlace] = (await Promise.all([piece, places].map(loadPiece))).map(({ rows }) => rows);
  const [row] = rowsWith(team.team, ["team"], packed);
  if (!row) return null;
  const expected = (name, label) => row[`expected_${name}`] != null &&
    [label, fixed(row[`expected_${name}`], 1), row[`${name}_range`] && `Range ${row[`${name}_range`]}`];
  const chances = packed.filter(({ name, kind }) => kind === "chance" && row[name] != null)
    .map(({ name, label, canBeCertain }) => [label, percent(row[name], canBeCertain)]);
  return card("projection", "How the season may end",
    figures(expected("wins", "Expected wins"), expected("points", "Expected points"), ...chances),
    placeChances(rowsWith(team.team, ["team"], byPlace)[0], row.table),
    quiet(remark, " ", html("a", { href: season.href("projection") }, "See every team")));
}

// The chance of each final place, as bars. In a long table, those that are all but impossible are left off.
function placeChances(row, tableName) {
  const all = Object.keys(row).filter((name) => name.startsWith("place_"))
    .map((name) => ({ place: name.slice("place_".length), chance: row[name] ?? 0 }));
  const isLikely = ({ chance }) => chance >= 0.005, most = Math.max(...all.map(({ chance }) => chance));
  const shown = all.length <= 12 ? all : all.slice(all.findIndex(isLikely), all.findLastIndex(isLikely) + 1);
  return shown.length > 1 && [
    html("h3", {}, `The chance of each place${tableName ? ` in ${tableName}` : ""}`),
    html("ol", { class: "places" }, shown.map(({ place, chance }) => html("li", { style: `--size: ${chance / most}` },
      html("span", { class: "quiet" }, percent(chance, true)), html("i", {}), html("b", {}, place)))),
  ];
}

const chanceColumn = (name, label, about) => ({ name, label, about, style: "narrow", cell: (game) => chanceCell(game[name]) });

// A league that never ties has no use for the column.
const tieColumn = (games) => games.some((game) => game.tie_probability > 0) && chanceColumn("tie_probability", "Tie");

const marginColumn = (whose) => data.coming.inPoints && {
  name: "margin", label: "Margin", style: "wide", cell: (game) => signed(game.margin, 1),
  about: `By how many ${data.unit} ${whose} is expected to win, or with a minus to lose. One game often ends far from it.`,
};

async function comingView(season) {
  const games = await loadRows(data.coming.piece);
  const side = (name, label) => ({ ...season.teamColumn(name, label), style: "wraps" });
  const columns = [
    {
      ...side("home", "Home"), style: "wraps right",
      cell: (game) => [game.neutral ? html("small", { class: "quiet" }, "neutral site: ") : null, season.teamLink(game.home)],
    },
    chanceColumn("win_probability", "Home win", "The first team's chance, allowing for home advantage and for doubt about the ratings."),
    tieColumn(games), chanceColumn("loss_probability", "Away win"), side("away", "Away"), marginColumn("the home team"),
  ];
  const sectionTitle = (game) => game.date == null ? "No date yet" : fullDate(game.date);
  return {
    content: card("coming", "Coming games", !games.length ? quiet("No games are left to play.") : table({
      rows: games, columns, textsOf: (game) => [game.home, game.away],
      sectionOf: (game) => game.date ?? 1e9, sectionTitle: games.some((game) => game.date != null) ? sectionTitle : null,
    })),
  };
}

async function teamComingCard(season, { team }) {
  if (!data.coming || !season.isLatest) return null;
  const rows = rowsWith(team, ["home", "away"], (await loadPiece(data.coming.piece)).rows).map((game) => {
    const isHome = game.home === team;
    return {
      ...game, opponent: isHome ? game.away : game.home, venue: VENUES[game.neutral ? "neutral" : isHome ? "home" : "away"],
      win_probability: isHome ? game.win_probability : game.loss_probability,
      margin: game.margin == null || isHome ? game.margin : -game.margin,
    };
  });
  const columns = [
    { name: "date", label: "Date", isText: true, style: "quiet", cell: (game) => shortDate(game.date) },
    { name: "opponent", label: "Opponent", isText: true, style: "wraps", cell: (game) => season.rankedLink(game.opponent) },
    { name: "venue", label: "Venue", isText: true, style: "quiet" },
    chanceColumn("win_probability", "Win", "This team's chance, allowing for the venue and for doubt about the ratings."),
    tieColumn(rows), marginColumn("this team"),
  ];
  return rows.length > 0 && card("coming", "Coming games", table({ key: "coming-", rows, columns, pageSize: 20 }));
}
