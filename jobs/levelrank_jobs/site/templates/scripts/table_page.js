// A page for any command's table, with a chart above it for `history` and for `backtest`.
const pageTables = [{ columns: data.table }, ...(data.more ?? [])].map((part) => ({ ...part, rows: records(part.columns) }));
if (data.history) pageTables[0].rows.sort((a, b) => b.date - a.date);

// `rows` come latest first.
function historyCard(rows) {
  const lastDay = rows[0]?.date;
  const isLinked = valuesOf(data.history[0]), byName = new Map();
  for (const { team, date, rank } of rows) {
    if (!byName.has(team)) byName.set(team, { team, rank: date === lastDay ? rank : null });
  }
  const { chosen, controls } = teamChooser([...byName.values()]);
  const series = chosen.map(({ team }) => ({
    name: team,
    points: rows.filter((row) => row.team === team && row.rating != null && isLinked[row.$row])
      .map((row) => ratingPoint(row.date, row)).reverse(),
  }));
  return card("history", "Chosen teams", controls, series.length > 0 &&
    lineChart({ description: "The chosen teams' ratings by date", series, x: { isDate: true, words: fullDate } }));
}

function calibrationCard(rows) {
  const models = [...new Set(rows.map((row) => row.model))];
  const most = rows.reduce((games, row) => Math.max(games, row.games), 0);
  const points = rows.map((row) => ({
    x: row.probability, y: row.win_rate, r: 3.5 + 4 * Math.sqrt(row.games / most),
    reach: row.se && [row.win_rate - 2 * row.se, row.win_rate + 2 * row.se].map((end) => Math.min(Math.max(end, 0), 1)),
    style: `dot series-${models.indexOf(row.model) % MOST_LINES}`,
    words: () => html("span", {}, html("b", {}, row.model), ` gave the favourite ${percent(row.probability)} on average in ` +
      `${counted(row.games, "game")}, and it won ${percent(row.win_rate, true)} of them.`),
  }));
  const ends = [Math.min(0.5, ...rows.map((row) => row.probability)), 1];
  const axis = (title) => ({ title, label: (share) => `${Math.round(100 * share)}%`, values: ends });
  return card("calibration", "Did the chances come true?",
    quiet("Games are grouped by the chance that was given. For honest chances the points lie on the dashed line. " +
      "A larger point stands for more games, and its line shows how far luck could have moved it."),
    html("p", { class: "readout" }, models.map((model, index) => html("span", {}, swatch(index), model))),
    scatterChart({
      description: "The share of games won against the chance given", points, diagonal: ends,
      x: axis("Chance given to the favourite"), y: axis("Share that the favourite won"),
    }));
}

function tableCard({ title, columns, rows }, index) {
  const isRatings = ["rank", "rating"].every((name) => columns.some((column) => column.name === name));
  return card(index ? `table-${index}` : "table", title, !index && $("#caption").content.cloneNode(true), table({
    key: index ? `t${index}-` : "", rows, columns: columns.map(describedColumn),
    textsOf: rows.length > 10 && describedTexts(columns),
    explained: pageTables.slice(0, index).flatMap((above) => above.columns.map(({ name }) => name)),
    sectionOf: (row) => isRatings && address.get("sort") ? sectionOf(row) : 0,
    ...(!isRatings && columns[0]?.name === "table" && byTable(rows, columns.map(describedColumn))),
  }));
}

followAddress(() => [
  data.history && historyCard(pageTables[0].rows),
  data.calibration && calibrationCard(records(data.calibration)),
  pageTables.map(tableCard),
]);
