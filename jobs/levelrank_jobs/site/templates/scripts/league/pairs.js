// Any two teams' difference, its error, and the chance in a game: from figures that the engine
// shipped, so that no model's formula is repeated here. api/publishing/evidence.py describes them.
function interpolate(places, values, place) {
  const above = places.findIndex((each) => each > place);
  if (above <= 0) return above ? values.at(-1) : values[0];
  const share = (place - places[above - 1]) / (places[above] - places[above - 1]);
  return values[above - 1] + share * (values[above] - values[above - 1]);
}

// The standard error of one rating less another, and whether it is exact.
function pairError({ isExact, directions }, one, other) {
  const numbers = (details) => valuesOf(details.piece.pairs[0]);
  if (isExact) {
    // Each team has a value for every team before it: the logarithm of the standard error.
    const [earlier, later] = one.team < other.team ? [one, other] : [other, one];
    const before = (number) => number * (number - 1) / 2;
    const value = numbers(later)[before(later.team) - before(later.firstNumber) + earlier.team];
    return { se: value == null ? null : Math.exp(value), isExact };
  }
  const meeting = one.games.find((game) => game.opponent === other.team);
  if (meeting) return { se: Math.exp(meeting.log_se), isExact: true };
  const shared = (details, index) => numbers(details)[(details.team - details.firstNumber) * directions + index];
  const apart = indices(directions).reduce((sum, index) => sum + (shared(one, index) - shared(other, index)) ** 2, 0);
  return { se: Math.sqrt(one.own_error ** 2 + other.own_error ** 2 + apart), isExact };
}

// `one` and `other` are teams' details. Without standard errors only the margin is known.
async function comparison(season, one, other) {
  const margin = one.rating - other.rating, { pairs } = season.about;
  const { se, isExact } = pairs ? pairError(pairs, one, other) : {};
  if (!se) return { margin };
  const { margins, errors, logOdds, tValues, logP, criticalT } = await loadPiece(pairs.piece);
  const odds = interpolate(errors, logOdds.map((row) => interpolate(margins, row, Math.abs(margin))), se);
  return {
    margin, isExact, low: margin - criticalT * se, high: margin + criticalT * se,
    isClear: Math.abs(margin) > criticalT * se,
    p: Math.exp(interpolate(tValues, logP, Math.abs(margin) / se)),
    chance: 1 / (1 + Math.exp(-Math.sign(margin) * odds)),
  };
}
