// The teams whose ratings rose and fell most since an earlier night.
const MOVERS = 15;

function moversView(season) {
  const moved = season.teams.filter((team) => team.rank != null && team.rating_change)
    .sort((a, b) => b.rating_change - a.rating_change);
  const columns = [
    RANK_COLUMN, season.teamColumn(), RATING_COLUMN,
    { name: "rating_change", label: "Change", cell: (team) => movement(team.rating_change, 2) },
    { name: "rank_change", label: "Places", cell: (team) => movement(team.rank_change, 0) },
  ];
  const list = (key, title, rows) => card(key, title, quiet(`By the change in rating since ${season.model.since}.`),
    rows.length ? table({ key: `${key}-`, rows: rows.slice(0, MOVERS), columns }) : quiet("None."));
  return {
    content: pair(
      list("rising", "Rising", moved.filter((team) => team.rating_change > 0)),
      list("falling", "Falling", moved.filter((team) => team.rating_change < 0).reverse())),
  };
}
