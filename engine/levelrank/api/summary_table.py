"""A result that is a table, with the figures that do not fit in its rows."""

from copy import deepcopy
from typing import Any, ClassVar, Self

import polars as pl


class SummaryTable(pl.DataFrame):
    """A Polars frame that also carries `summary`, as `--summary` writes it.

    That survives pickling and copying, but frames derived from this one do not have it.
    """

    _carried: ClassVar[tuple[str, ...]] = ("summary",)
    summary: dict[str, Any]

    @classmethod
    def of(cls, table: pl.DataFrame, summary: dict[str, Any]) -> Self:
        result = cls(table)
        result.summary = summary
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
        return {name: getattr(self, name) for name in self._carried if hasattr(self, name)}
