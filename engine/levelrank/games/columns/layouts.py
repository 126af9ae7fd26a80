"""The names in use for each role of a column, and the layouts that they make up.

Headings are compared without case, spaces or punctuation. A new spelling is one more word here,
and a new layout is one more entry in LAYOUTS.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

FULL_NAMES = ("displayname", "fullname")
SHORT_NAMES = ("abbreviation", "abbrev", "abbr")  # taken if a side has no other name
SIDE_NOUNS = "name|team|player|fighter|model|corner|side"  # "Red" stands for "Red corner"
SCORE_WORDS = ("score", "points", "pts", "goals", "goal", "runs", "g")
# What a score's heading counts. The two sides' scores count the same thing.
MEASURES = {
    "goals": "goal|^g[fa]?$|^(ft)?[ha]g$",
    "points": "points|pts|^p[fa]$",
    "runs": "runs|^r[sa]?$",
    "score": "score|conceded",
}


@dataclass(frozen=True)
class Side:
    """`words` name the side alone or in compounds, and `stems` only in compounds: WScore."""

    role: str
    words: str
    stems: str = ""
    scores: str = ""  # headings of its score that follow no pattern
    ids: str = ""

    @cached_property
    def _stems(self) -> list[str]:
        return [self.role, *self.words.split(), *self.stems.split()]

    @cached_property
    def _teams(self) -> list[str]:
        forms = ("{}team", "team{}", "{}player")
        return [form.format(stem) for stem in self._stems for form in forms]

    def compounds(self, word: str) -> list[str]:
        """The headings that may hold this side's `word`: homerest, resthome, hometeamrest."""
        owners = self._stems + self._teams
        return [heading for owner in owners for heading in (owner + word, word + owner)]

    @cached_property
    def headings(self) -> dict[str, tuple[str, ...]]:
        """For the side's name, score and id."""
        words, teams = [self.role, *self.words.split()], self._teams
        owners = self._stems + teams
        scores = [
            heading
            for score in SCORE_WORDS
            for owner in owners
            if len(owner) > 1 or len(score) > 1
            for heading in (owner + score, score + owner, f"{owner}final{score}")
        ]
        names = [owner + name for name in (*FULL_NAMES, "name", *SHORT_NAMES) for owner in owners]
        return {
            self.role: (*words, *teams, *names, *(f"teamname{word}" for word in words)),
            f"{self.role}_score": (*scores, *self.scores.split()),
            f"{self.role}_id": (*self.compounds("id"), f"teamid{self.role}", *self.ids.split()),
        }


@dataclass(frozen=True)
class Layout:
    first: Side
    second: Side
    # What puts the first side at home: its column, a location column, or a neutral column.
    home_by: Literal["column", "location", "neutral"]
    first_won: bool = False
    listed_twice: bool = False
    first_in_score: bool = False  # in "1-0", wherever its column stands

    @property
    def sides(self) -> tuple[str, str]:
        return self.first.role, self.second.role

    @property
    def side_scores(self) -> tuple[str, str]:
        """The roles of the two sides' own columns of scores."""
        return f"{self.first.role}_score", f"{self.second.role}_score"

    def missing_sides(self, roles: Container[str | None]) -> list[str]:
        """The sides that have neither a name nor an id among some roles."""
        return [side for side in self.sides if side not in roles and f"{side}_id" not in roles]

    @cached_property
    def headings(self) -> dict[str, tuple[str, ...]]:
        return self.first.headings | self.second.headings

    @cached_property
    def role_of(self) -> dict[str, str]:
        return {heading: role for role, listed in self.headings.items() for heading in listed}


LAYOUTS = (
    Layout(
        Side("home", "host hosts homeneutral local heim", "h", "fthg hg scorefulltimehome"),
        Side(
            "away",
            "visitor visitors visiting road guest visitorneutral gast",
            "a v",
            "ftag ag scorefulltimeaway",
        ),
        home_by="column",
    ),
    Layout(
        Side("winner", "winnertie", "w win winning", ids="wteam"),
        Side("loser", "losertie", "l lose losing", ids="lteam"),
        home_by="location",
        first_won=True,
    ),
    Layout(
        Side("team", "school club player", "tm", "pointsfor goalsfor runsfor pf gf rs r scored"),
        Side(
            "opponent",
            "opp opposition",
            scores="pointsagainst goalsagainst runsagainst pointsallowed runsallowed "
            "pa ga ra conceded",
        ),
        home_by="location",
        listed_twice=True,
    ),
    Layout(
        Side(
            "team1",
            "player1 teama playera teamone t1 modela model1 fighter1 left rfighter redfighter",
            "1 a red",
        ),
        Side(
            "team2",
            "player2 teamb playerb teamtwo t2 modelb model2 fighter2 right bfighter bluefighter",
            "2 b blue",
        ),
        home_by="neutral",
    ),
    Layout(
        Side("white", "whiteusername"),
        Side("black", "blackusername"),
        home_by="column",
        first_in_score=True,
    ),
)

HOME_AND_AWAY = LAYOUTS[0]


class Publisher(NamedTuple):
    """Files, known by the headings in `marks`, whose headings would mean nothing elsewhere."""

    marks: str
    roles: dict[str, str]  # a side first; each cell comes from the first heading that is filled


_ESPN = "competitions0"
PUBLISHERS = (
    Publisher("ht at", {"home": "ht", "away": "at"}),  # football-data.co.uk's oldest files
    Publisher(  # openfootball
        "team1 team2 scoreft", {"home": "team1", "away": "team2", "score": "scoreet scoreft score"}
    ),
    Publisher(  # openfootball's first format
        "team1key team2key",
        {"home": "team1name", "away": "team2name", "home_score": "score1", "away_score": "score2"},
    ),
    Publisher(  # ESPN's own JSON
        f"{_ESPN}competitors0homeaway",
        {
            **{
                f"team{side + 1}{role}": " ".join(
                    f"{_ESPN}competitors{side}{h}" for h in ends.split()
                )
                for side in (0, 1)
                for role, ends in [
                    ("", "teamdisplayname"),
                    ("_id", "id"),
                    ("_score", "score scorevalue"),
                ]
            },
            "location": f"{_ESPN}competitors0homeaway",
            "neutral": f"{_ESPN}neutralsite",
            "status": f"{_ESPN}statustypename",
            "played": f"{_ESPN}statustypecompleted",
        },
    ),
)

UNNAMED = re.compile(r"|unnamed\d+|duplicated\d+|column\d+")
_NUMBER = r"(\d+(?:\.\d+)?)"
_ASIDES = r"(?:[^\d(]*\([^)]*\))+\D*"
# Other numbers may stand in brackets only, so that the sets of "7-6(5) 6-4" are no score.
BOTH_SCORES = rf"^\s*(?:\(\d+\)\s*)?{_NUMBER}\s*[-–—:]\s*{_NUMBER}(?:[\s(]\D*|{_ASIDES})?$"
HALF = "½|1/2"  # a point, in chess
# Headings that always mean the first side's site, whatever their cells hold.
SURE_LOCATIONS = ("winnerlocation", "wloc", "winnerloc")
# Sports-Reference heads a team's name or its score with these.
NAME_OR_SCORE = {"tm": "team", "opp": "opponent"}
# Beside a heading like the first, those like the second are no scores. In tennis they are ranking
# points, and in Australian football only a part of the score.
FALSE_SCORES = {"^wsets$": "^[wl]pts$", "^rank1$": "^pts[12]$", "behinds$": "goals$|behinds$"}
# With this heading for team 1's site, FiveThirtyEight lists each game from both sides.
TEAM1_SITE = "ishome1"

HOME, NEUTRAL, AWAY = 1, 0, -1
SITES = {
    **dict.fromkeys(["h", "home", "vs", "vs.", "1", "true", "yes"], HOME),
    **dict.fromkeys(["a", "away", "@", "at", "road", "visitor", "-1", "false", "no"], AWAY),
    **dict.fromkeys(["n", "neutral", "neutral site", "0"], NEUTRAL),
}

# In a cell, in lower case: OT, 2OT, OTL, Final/OT, a.e.t.; SO, SOW, 4-3 pens.
OVERTIME_MARK = r"(?<![a-z])(ot[wl]?|overtime|a\.?e\.?t|extra[ _]time)(?![a-z])"
SHOOTOUT_MARK = r"(^|[\d/(_] ?|final )(so[wl]?|pens?|penalties)\W*$|shoot[ _-]?out\W*$"

OPINIONS = ("preference", "vote", "verdict")  # results, but no evidence against scores

# Roles of any layout. Where several headings are present, the earliest here is taken.
SHARED = {
    role: (role.replace("_", ""), *headings.split())
    for role, headings in {
        "date": "gamedate matchdate startdate gameday dateutc utcdate datetime "
        "gamedatetime gametimeutc kickoff "
        "scheduledate tourneydate eventdate dategame gamedateest datum fecha starttime timestamp",
        "day_first_date": "",
        "month_first_date": "",
        "day_number": "daynum",
        "season": "seasonyear scheduleseason yearid seasonid year saison",
        "neutral": "neutralsite isneutral neutralvenue neutralground neutralfield neutralcourt "
        "isneutralsite stadiumneutral neutralgame",
        "location": "winnerlocation wloc winnerloc teamlocation gamelocation homeaway homeoraway "
        "teamhomeaway ha han loc site venue where ishome athome home",
        "weight": "gameweight weights",
        "game_id": "matchid fixtureid gamepk id",
        "score": "ft fulltime finalscore scoreft result",  # both sides', as in 3-1
        "result": "ftr res outcome wl result1 rslt matchresult gameresult winner winnername "
        "winningteam winnerid matchwinner teamwinner " + " ".join(OPINIONS),
        "status": "gamestatus matchstatus statusname statustypename statustypedescription "
        "statusshort statusdetailedstate gamestatustext gamestate statustypestate state "
        "termination result outcome",
        "sets": "score",  # as in 6-4 6-4, which is read only for its remarks
        "notes": "note comment comments remarks remark method",
        "played": "completed finished isresult statustypecompleted",
        "forfeit": "forfeited isforfeit walkover",
        "overtime": "ot numot ots overtimes isovertime extratime gamelength decidedin decidedby "
        "lastperiodtype gameoutcomelastperiodtype",
        "shootout": "isshootout",
    }.items()
}

SIDE_ROLES = {role: layout for layout in LAYOUTS for role in layout.headings}
KNOWN_HEADINGS = frozenset(SCORE_WORDS).union(
    *SHARED.values(), *(layout.role_of for layout in LAYOUTS), ["matchup"]
)
NUMERIC_HEADINGS = frozenset(SCORE_WORDS).union(
    *(SHARED[role] for role in ("day_number", "season", "neutral", "weight", "overtime")),
    *(layout.headings[role] for role, layout in SIDE_ROLES.items() if role.endswith("_score")),
)
