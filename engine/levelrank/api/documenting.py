"""Putting a function's declared options into what `help` and notebooks show of it."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from levelrank.options.functions import Keywords
from levelrank.options.kinds import typed_as
from levelrank.spelling import as_keywords

Function = TypeVar("Function", bound=Callable[..., Any])

NEXT_SECTION = "\nReturns\n"


def takes(keywords: Keywords[Any]) -> Callable[[Function], Function]:
    """Spell out `**options` in the signature, and at the end of the docstring's parameters."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        described = ""
        for entry in keywords.declared:
            keyword = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(entry.name, keyword, default=entry.default))
            text = textwrap.indent(as_keywords(entry.metadata["help"]), "    ")
            described += f"{entry.name} : {typed_as(entry.type)}\n{text}\n"
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        written = inspect.cleandoc(function.__doc__ or "")
        function.__doc__ = written.replace(NEXT_SECTION, described + NEXT_SECTION)
        return function

    return decorate
