"""The errors that a user can act on. The command line prints them without a traceback."""

import importlib.util
import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sepsiscast.toml_quoting import toml_key, toml_text


class Setting(NamedTuple):
    """What an error advises the user to give: a key of the mapping, or an argument of the function that was called.

    >>> print(Setting("units", "umol/L", key="Creatinine"))
    units.Creatinine = "umol/L"
    """

    name: str
    value: str | None = None
    key: str | None = None
    likely: bool = False  # The probable remedy, which a drafted mapping takes up.

    def __str__(self) -> str:
        if self.value is None:
            return f"`{self.name}`"
        return f"{self.name}{f'.{toml_key(self.key)}' if self.key else ''} = {toml_text(self.value)}"


class SepsiscastError(ValueError):
    """Something is wrong with the input, the options or a model file.

    Its arguments are the parts of the message: text, and the `Setting`s that each interface words in its own way.
    """

    def worded(self, word: Callable[[Setting], str]) -> str:
        return "".join(word(part) if isinstance(part, Setting) else str(part) for part in self.args)

    def __str__(self) -> str:
        return self.worded(str)

    @property
    def settings(self) -> list[Setting]:
        return [part for part in self.args if isinstance(part, Setting)]

    def lines(self) -> list["SepsiscastError"]:
        """The errors that `all_of` joined."""
        runs = itertools.groupby(self.args, lambda part: part == "\n")
        return [SepsiscastError(*parts) for is_break, parts in runs if not is_break]

    def at(self, place: object) -> "SepsiscastError":
        return SepsiscastError(f"{place}: ", *self.args)


def all_of(problems: Iterable[SepsiscastError]) -> SepsiscastError:
    """One error, with a line for each."""
    return SepsiscastError(*[part for problem in problems for part in ("\n", *problem.args)][1:])


def require(module: str, extra: str) -> None:
    """Say which extra to install, before the work rather than after it."""
    if not importlib.util.find_spec(module):
        raise SepsiscastError(f"This needs {module}. From the checkout, run: pip install '.[{extra}]'")
