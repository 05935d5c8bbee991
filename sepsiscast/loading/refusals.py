"""One error for all of a folder's bad files."""

import collections

from sepsiscast.errors import SepsiscastError, all_of

_MOST_FILES_LISTED_FOR_A_CAUSE = 100


def refusal(refused: dict[str, SepsiscastError]) -> SepsiscastError:
    """A line for each bad file. Files whose fault is word for word the same share one, when they are many."""
    paths_of = collections.defaultdict(list)
    for path in sorted(refused):
        paths_of[refused[path].args].append(path)
    lines = []
    for cause, paths in paths_of.items():
        if len(paths) > _MOST_FILES_LISTED_FOR_A_CAUSE:
            paths = [f"{paths[0]} and {len(paths) - 1:,} more files"]
        lines += [SepsiscastError(*cause).at(path) for path in paths]
    return all_of(lines)
