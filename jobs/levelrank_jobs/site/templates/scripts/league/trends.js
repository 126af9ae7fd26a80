// Ratings through this season, and from season to season, for one team or several.
async function seasonChart(season, teams) {
  const series = await Promise.all(teams.map(async (team) => {
    const earlier = (await season.details(team))?.history ?? [];
    const points = [...earlier.map((row) => ratingPoint(row.date, row)), ratingPoint(season.about.lastDay, team)];
    return { name: team.team, points };
  }));
  if (!series.some(({ points }) => points.length > 1)) return null;
  return lineChart({ description: "Rating by date", series, x: { isDate: true, words: fullDate } });
}

async function careerChart(season, teams) {
  const names = season.model.seasons.map((each) => String(each.season));
  const series = await Promise.all(teams.map(async (team) => ({
    name: team.team, points: (await season.career(team)).map((row) => ratingPoint(row.season, row)),
  })));
  if (!series.some(({ points }) => points.length > 1)) return null;
  const x = {
    leastStep: 1, label: (index) => names[index] ?? "", words: (index) => `Season ${names[index]}`,
    first: season.model.seasons.indexOf(season.about),
  };
  return lineChart({ description: "Rating by season", series, x });
}

async function trendCards(season, teams) {
  const [within, across] = await Promise.all([seasonChart(season, teams), careerChart(season, teams)]);
  const band = teams.length === 1 && teams[0].low != null ? " The band is its range." : "";
  return [
    within && card("history", "Through time", quiet(`The rating as it stood on each date.${band}`), within),
    across && card("career", "Season by season", quiet(`The rating at the end of each season.${band}`), across),
  ].filter(Boolean);
}

async function trendsView(season) {
  const { chosen, controls } = teamChooser(season.teams), cards = await trendCards(season, chosen);
  return {
    content: [
      card("chosen", "Trends", quiet(`Follow up to ${MOST_LINES} teams.`), controls,
        !cards.length && quiet("These teams have no earlier ratings to show.")),
      cards,
    ],
  };
}
