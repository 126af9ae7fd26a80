"""The dynamic model as a plain dense Kalman smoother, written from docs/dynamic.md."""

import numpy as np


class State:
    """Each team's rating and level, and then the unknowns that the whole league shares."""

    def __init__(self, teams):
        shared = ["home", "newcomers", "inexperience", "rest", "upper", "lower"]
        keys = [*teams, *(("level", team) for team in teams), *shared]
        self.place = {key: place for place, key in enumerate(keys)}
        self.size = len(keys)

    def row(self, *entries):
        row = np.zeros(self.size)
        for key, value in entries:
            row[self.place[key]] += value
        return row


def smoothed_tables(games, settings):
    """By season: each team's rating at the end, the covariance of them all, and the whole state."""
    games = [dict(game) for game in games.iter_rows(named=True)]
    teams = sorted({game[side] for game in games for side in ("home", "away")})
    state, variances = State(teams), settings.variances
    opening = {game["season"]: game["date"] for game in reversed(games)}
    debut = {game[side]: game["date"] for game in reversed(games) for side in ("home", "away")}
    is_late = {team: (debut[team] - games[0]["date"]).days > 300 for team in teams}
    active, tier = {}, {}
    for game in games:
        game["period"] = (game["date"] - opening[game["season"]]).days // settings.period
        for side in ("home", "away"):
            active.setdefault((game[side], game["season"]), []).append(game["period"])
            tier.setdefault((game[side], game["season"]), game[f"{side}_tier"])

    def handicap(team, played):
        return is_late[team] / (1 + played / 10)

    def played_by(team, keep):
        return sum(team in (game["home"], game["away"]) for game in games if keep(game))

    def transition(season, period):
        matrix, noise = np.eye(state.size), np.zeros(state.size)
        drift = variances.drift * settings.period / 365
        noise[state.place["home"]] = 0.02**2 * (period == 0 and season > min(opening))
        for team in teams:
            periods = active.get((team, season), [-1])
            if periods[0] < period <= periods[-1]:
                noise[state.place[team]] = drift
            elif period == periods[0]:
                before = [each for each in opening if each < season and (team, each) in active]
                kept = variances.carry_over ** (season - max(before)) if before else 0
                usual = [(("level", team), 1 - kept), (tier[team, season], 1 - kept)]
                matrix[state.place[team]] = state.row((team, kept), *usual)
                noise[state.place[team]] = variances.form * (1 - kept**2)
                noise[state.place[team]] += drift * period * bool(before)
        return matrix, np.diag(noise)

    def observations(game):
        sides = [(game["home"], 1), (game["away"], -1)]
        earlier = {t: played_by(t, lambda each: each["date"] < game["date"]) for t, _ in sides}
        for team, _ in sides:
            that_day = played_by(team, lambda each: each["date"] == game["date"])
            first_games = 2 if is_late[team] else 25
            spread = variances.newcomer_opponents if is_late[team] else variances.opponents
            if earlier[team] < first_games:
                yield state.row(*sides), 0, spread * first_games * that_day
        learning = sum(sign * handicap(team, earlier[team]) for team, sign in sides)
        others = [("home", 1 - game["neutral"]), ("rest", game["rest"]), ("inexperience", learning)]
        margin, (width, scale) = game["home_score"] - game["away_score"], settings.softening
        softened = scale * width * np.arcsinh(margin / width) if np.isfinite(width) else margin
        yield state.row(*sides, *others), softened, 1

    spread = dict.fromkeys(state.place, 1.0) | {("level", team): variances.level for team in teams}
    spread |= {"home": 0.25, "upper": variances.division, "lower": variances.division}
    spread["rest"] = 4 / settings.covariate_units[0] ** 2
    spread |= {("level", team): variances.newcomer_level for team in teams if is_late[team]}
    mix = np.eye(state.size)
    for team in teams:
        mix[state.place["level", team], state.place["newcomers"]] = is_late[team]
    mean, covariance = np.zeros(state.size), mix @ np.diag(list(spread.values())) @ mix.T

    last_period = {game["season"]: game["period"] for game in games}
    times = [(season, at) for season in sorted(opening) for at in range(last_period[season] + 1)]
    forward = []
    for time in times:
        matrix, noise = transition(*time)
        mean, covariance = matrix @ mean, matrix @ covariance @ matrix.T + noise
        predicted = mean, covariance
        for game in (game for game in games if (game["season"], game["period"]) == time):
            for row, value, variance in observations(game):
                gain = covariance @ row / (row @ covariance @ row + variance)
                mean = mean + gain * (value - row @ mean)
                covariance = covariance - np.outer(gain, row @ covariance)
        forward.append((matrix, predicted, (mean, covariance)))

    smoothed = {times[-1]: (mean, covariance)}
    for at in reversed(range(len(times) - 1)):  # Rauch, Tung and Striebel
        (matrix, predicted, _), filtered = forward[at + 1], forward[at][2]
        gain = np.linalg.solve(predicted[1], matrix @ filtered[1]).T
        mean = filtered[0] + gain @ (mean - predicted[0])
        covariance = filtered[1] + gain @ (covariance - predicted[1]) @ gain.T
        smoothed[times[at]] = mean, covariance

    tables = {}
    for season, period in last_period.items():
        mean, covariance = smoothed[season, period]
        listed = [team for team in teams if (team, season) in active]
        played = {team: played_by(team, lambda g, s=season: g["season"] <= s) for team in listed}
        rows = np.array(
            [state.row((t, 1), ("inexperience", handicap(t, played[t]))) for t in listed]
        )
        idle = np.array([period - active[team, season][-1] for team in listed])
        last_day = max(game["date"] for game in games if game["season"] == season)
        into_period = (last_day - opening[season]).days % settings.period
        drift = np.diag(variances.drift * (idle * settings.period + into_period / 3) / 365)
        shared = {
            name: (mean[at], np.sqrt(settings.noise * covariance[at, at]))
            for name in ("home", "rest")
            for at in [state.place[name]]
        }
        tables[season] = rows @ mean, settings.noise * (rows @ covariance @ rows.T + drift), shared
    return tables
