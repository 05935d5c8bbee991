"""Numbers and tables as plain text."""


def aligned(rows: list[list[str]]) -> str:
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def format_number(number: float, form: str) -> str:
    """With its thousands marked, and never as -0."""
    return format(number, f"+z,{form[1:]}" if form.startswith("+") else f"z,{form}")
