// One model's season: its teams, and links that stay within it.
const loadedSeasons = new Map();

class Season {
  // The season and model that the address names, or else the latest season of the first model.
  static async fromAddress() {
    const model = data.models.find(({ name }) => name === address.get("model")) ?? data.models[0];
    const about = model.seasons.find(({ season }) => String(season) === address.get("season")) ?? model.seasons.at(-1);
    if (!loadedSeasons.has(about)) loadedSeasons.set(about, new Season(model, about, await loadRows(about.ratings)));
    return loadedSeasons.get(about);
  }

  // A team's `$row` is its number in the games. One with no rating is an opponent outside the table.
  constructor(model, about, numbered) {
    Object.assign(this, { model, about, numbered, isLatest: about === model.seasons.at(-1) });
    this.teams = numbered.filter((team) => team.rating != null)
      .sort((a, b) => sectionOf(a) - sectionOf(b) || a.rank - b.rank || b.rating - a.rating);
    this.byName = new Map(this.teams.map((team) => [team.team, team]));
    this.hasGroups = this.teams.some((team) => team.group > 1);
    this.leaders = this.teams.filter((team) => team.rank != null && team.group === 1);
  }

  get notes() {
    return data.notes.filter(({ model, seasons }) =>
      (model ?? this.model.name) === this.model.name && (!seasons || seasons.includes(String(this.about.season))));
  }

  // Some models rank teams together although no games link them. A reader must be told.
  get groupsCaution() {
    return !this.hasGroups && this.notes.find((note) => note.isAboutGroups)?.text;
  }

  href(view, values = {}) {
    return address.of(view, { ...values, season: address.get("season"), model: address.get("model") });
  }

  teamLink(name) {
    const text = html("bdi", {}, name);
    return this.byName.has(name) ? html("a", { href: this.href("team", { name }) }, text) : text;
  }

  // A name with its rank beside it, as an opponent is shown.
  rankedLink(name) {
    const rank = this.byName.get(name)?.rank;
    return [this.teamLink(name), rank != null && [" ", html("small", { class: "quiet rank" }, `No.\u00a0${count(rank)}`)]];
  }

  teamColumn(name = "team", label = "Team") {
    return { name, label, isText: true, style: "team", cell: (row) => this.teamLink(row[name]) };
  }

  // "3.20 points", or the bare figure where ratings are not margins.
  amount(size) {
    return this.about.inPoints ? `${fixed(size)} ${data.unit}` : fixed(size);
  }

  // All that is known of a team beyond its row of the table, or null if the page does not hold it.
  async details(team) {
    const { teamPieces, teamsInPiece } = this.about, number = team.$row;
    const name = teamPieces[Math.floor(number / teamsInPiece)];
    if (!name) return null;
    const piece = await loadPiece(name), firstNumber = number - (number % teamsInPiece);
    const [[summary], games, history, carried] =
      ["teams", "games", "history", "carried"].map((part) => rowsWith(number, ["team"], piece[part]));
    return { ...summary, games, history, carried, piece, firstNumber };
  }

  // A team's rating at the end of each season that it played.
  async career(team) {
    const { careers } = this.model;
    if (!careers) return [];
    const { rows } = await loadPiece(careers.teamPieces[Math.floor(team.$career / careers.teamsInPiece)]);
    return rowsWith(team.$career, ["team"], rows);
  }
}

const record = ({ wins, losses, ties }) => [wins, losses, ...(ties ? [ties] : [])].join("–");
const recordLabel = (teams) => teams.some((team) => team.ties) ? "W–L–T" : "Record";
const seasonName = ({ season }) => season == null ? null : `Season ${season}`;
