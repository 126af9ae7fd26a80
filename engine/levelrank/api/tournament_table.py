"""The result of the tournament functions."""

from copy import deepcopy
from typing import Any, Self

import polars as pl


class TournamentTable(pl.DataFrame):
    """A Polars frame that also carries `summary`, as `--summary` writes it, and `tree`.

    `tree` has a row for each slot, the final last: slot, round, and for each of the sides `first`
    and `second` either `_slot`, the slot that feeds it, or `_team` and `_seed`. A backtest has
    no tree. Both survive pickling and copying, but frames derived from this one have neither.
    """

    summary: dict[str, Any]
    tree: pl.DataFrame | None = None

    @classmethod
    def of(
        cls, table: pl.DataFrame, summary: dict[str, Any], tree: pl.DataFrame | None = None
    ) -> Self:
        result = cls(table)
        result.summary, result.tree = summary, tree
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (pl.DataFrame(self),), self._extras()

    def __setstate__(self, state: Any) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def __copy__(self) -> Self:
        copied = type(self)(self)
        copied.__setstate__(self._extras())
        return copied

    def __deepcopy__(self, memo: Any = None) -> Self:
        copied = type(self)(self)
        copied.__setstate__(deepcopy(self._extras(), memo))
        return copied

    def _extras(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("summary", "tree") if hasattr(self, name)}
