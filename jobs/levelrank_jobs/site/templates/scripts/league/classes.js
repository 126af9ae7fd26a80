// Conferences, states or other classes from the team info, side by side.
function classesView(season) {
  const by = data.classes.find(({ name }) => name === address.get("by")) ?? data.classes[0];
  const members = new Map();
  for (const team of season.leaders.filter((each) => each[by.name] != null)) {
    if (!members.has(team[by.name])) members.set(team[by.name], []);
    members.get(team[by.name]).push(team);
  }
  const rows = [...members].map(([name, teams]) => ({
    name, teams: teams.length, best: teams[0].team, high: teams[0].rating, low: teams.at(-1).rating,
    rating: teams.reduce((sum, team) => sum + team.rating, 0) / teams.length,
  })).sort((a, b) => b.rating - a.rating);
  const columns = [
    { name: "name", label: by.label, isText: true, style: "team", cell: (row) => classLink(season, by.name, row.name) },
    { name: "teams", label: "Teams", about: "Ranked teams only." },
    { name: "rating", label: "Average", style: "strong", cell: (row) => fixed(row.rating), about: "Of those teams' ratings." },
    { name: "bar", label: "Weakest to strongest", unsorted: true, style: "wide bar", value: (row) => row.low, cellsFor: rangeBars },
    { ...season.teamColumn("best", "Top team"), style: "wraps", cell: (row) => season.rankedLink(row.best) },
  ];
  const tools = data.classes.length > 1 && choice("class", "By", data.classes.map(({ name, label }) => [name, label]),
    by.name, (name) => address.go(season.href("classes", { by: name })));
  return {
    content: card("classes", `Ratings by ${by.label.toLowerCase()}`, quiet("Choose one to see its own rankings."),
      table({ rows, columns, tools, textsOf: rows.length > 20 && ((row) => [row.name, row.best]) })),
  };
}
