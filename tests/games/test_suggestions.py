import pytest

from levelrank.errors import suggestion
from levelrank.games.columns.roles import ROLES


@pytest.mark.parametrize(
    ("word", "known", "first"),
    [
        ("hoem", ROLES, "home"),
        ("home_scroe", ROLES, "home_score"),
        ("Kansa", ["Arkansas St", "Kansas St", "Kansas City", "Kansas"], "Kansas"),
        ("Duke", ["Drake", "Duke Blue Devils"], "Duke Blue Devils"),
    ],
)
def test_the_nearest_word_comes_first(word, known, first):
    assert suggestion(word, known).startswith(f' Did you mean "{first}"')


def test_nothing_near_gives_no_suggestion():
    assert suggestion("zzz", ROLES) == ""
