"""Errors that are meant for users, and the phrases that errors and notes share."""

from collections.abc import Iterable
from itertools import islice

from levelrank.spelling import for_caller


class LevelrankError(Exception):
    """A problem that the user can mend. The message says where, what and what to do."""

    @property
    def message(self) -> str:
        """With options as the command line spells them. `str` spells them for the caller."""
        return super().__str__()

    def __str__(self) -> str:
        return for_caller(self.message)


class InputError(LevelrankError):
    """A file, a frame or an option is not usable as given."""


class FitError(LevelrankError):
    """The games do not determine what was asked for."""


class TooLargeError(LevelrankError):
    """The job is past a stated limit, or will not fit in memory."""


def counted(count: int, noun: str) -> str:
    """Give "1 game" or "1,200 games"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def examples(items: Iterable[object], most: int = 5) -> str:
    """Join the first few items, and mark that there are more."""
    first = [str(item) for item in islice(items, most + 1)]
    return ", ".join(first[:most] + ["..."] * (len(first) > most))


def suggestion(word: str, known: Iterable[str]) -> str:
    """Give " Did you mean ...?" with the known words nearest to `word`, or nothing."""
    from rapidfuzz import fuzz, process, utils

    plain = utils.default_process
    found = process.extract(word, list(known), processor=plain, limit=None, score_cutoff=60)
    # Likeness in part finds "Duke" in "Duke Blue Devils", but likeness as a whole counts too.
    scores = {name: fit + fuzz.ratio(word, name, processor=plain) / 2 for name, fit, _ in found}
    nearest = sorted(scores, key=scores.__getitem__, reverse=True)[:3]
    close = [f'"{name}"' for name in nearest if scores[name] >= scores[nearest[0]] - 10]
    return f" Did you mean {' or '.join(close)}?" if close else ""
