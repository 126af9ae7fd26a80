// The league's page: its header, and which view each address shows.
// A view takes the Season, and gives its `content` and perhaps a `title`.
const VIEWS = new Map(Object.entries({
  rankings: { label: "Rankings", build: rankingsView },
  standings: { label: "Standings", build: standingsView, isOffered: (season) => data.standings && season.isLatest },
  coming: { label: "Coming games", build: comingView, isOffered: (season) => data.coming && season.isLatest },
  projection: { label: "Projection", build: projectionView, isOffered: (season) => data.projection && season.isLatest },
  classes: { label: `By ${data.classes[0]?.label.toLowerCase()}`, build: classesView, isOffered: () => data.classes.length },
  movers: { label: "Movers", build: moversView, isOffered: (season) => season.isLatest && season.teams.some((team) => team.rating_change) },
  trends: { label: "Trends", build: trendsView, isOffered: (season) => season.about.hasHistory || season.model.careers },
  compare: { label: "Compare", build: compareView },
  flags: { label: `Flagged games${data.flags.count ? ` (${count(data.flags.count)})` : ""}`, build: flagsView, isOffered: () => data.flags.count },
  about: { label: "About", build: aboutView },
  team: { build: teamView },
  operator: { build: operatorView },
}));
const isOffered = (view, season) => !view.isOffered || view.isOffered(season);

function showHeader(season, current) {
  const { model, about } = season, focused = document.activeElement?.id;
  replaceContent($("#subtitle"), [
    seasonName(about), about.lastDay != null && `Games through ${fullDate(about.lastDay)}`,
    data.updated && `Updated ${data.updated}`,
  ].filter(Boolean).map((part) => html("span", {}, part)));
  const switchTo = (name) => (value) => address.go(address.with({ [name]: value, page: null }));
  const seasons = model.seasons.map((each) => [each.season, String(each.season)]).reverse();
  replaceContent($("#controls"),
    seasons.length > 1 && choice("season", "Season", seasons, about.season, switchTo("season")),
    data.models.length > 1 && choice("model", "Rating", data.models.map(({ name, label }) => [name, label]), model.name, switchTo("model")),
    finder({ id: "find-team", label: "Find a team", teams: season.teams, onPick: ({ team }) => address.go(season.href("team", { name: team })) }));
  replaceContent($("#tabs"), [...VIEWS].filter(([, view]) => view.label && isOffered(view, season)).map(([name, view]) =>
    html("a", { href: season.href(name), "aria-current": view === current && "page" }, view.label)));
  const tab = $("#tabs [aria-current]");  // on a phone the tabs scroll sideways
  if (tab) $("#tabs").scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;
  $("#operator-link").href = season.href("operator");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

followAddress(async () => {
  const wanted = location.hash, season = await Season.fromAddress(), named = VIEWS.get(address.read().view);
  const view = named && (isOffered(named, season) || named.build === flagsView) ? named : VIEWS.get("rankings");
  const { title, content } = await view.build(season);
  if (location.hash !== wanted) return content;  // a later address has overtaken this one
  showHeader(season, view);
  document.title = [title || (view.build !== rankingsView && view.label), data.name].filter(Boolean).join(" · ");
  return content;
});
