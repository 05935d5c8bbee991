"""Drafting the entries for codes that are not mapped yet."""

from sepsiscast.events.survey import Unmapped
from sepsiscast.toml_quoting import toml_comment, toml_text

_MOST_DRAFTED = 200  # Beside those for which there is a suggestion.


def draft_codes(unmapped: list[Unmapped]) -> str:
    """The `[codes]` of a mapping. Only someone who knows the site can vouch for an entry, so each is a comment."""
    drafted = [code for place, code in enumerate(unmapped) if code.suggestion or place < _MOST_DRAFTED]
    lines = ['# Codes that are not read, from the commonest. To read one, remove its first "#" and give our name.']
    for code in drafted:
        about = "; ".join(filter(None, (code.description, f"{code.rows:,} rows", ", ".join(code.units))))
        lines.append(f"# {toml_text(code.code)} = {toml_text(code.suggestion or '')}  {toml_comment(about)}")
    return "\n".join(["", "[codes]", *lines, ""]) if drafted else ""
