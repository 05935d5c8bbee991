"""Quotes. Polars takes an inch mark in a note for the start of one, and drops the rows below without a word."""

import re

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.reading.header import Header
from sepsiscast.reading.text import LONGEST_LINE

QUOTE = ord('"')


def ends_inside_quotes(text: bytes, header: Header) -> bool:
    tail = text[-LONGEST_LINE:]
    return QUOTE in tail and bool(re.search(rb'[%b\n] *"(?:[^"]|"")*+\Z' % re.escape(header.separator.encode()), tail))


def regular(text: bytes, header: Header, first_line: int) -> bytes:
    """With single spaces, where they separate, and with quotes only around whole cells."""
    separator = header.separator.encode()
    if separator == b" ":
        text = re.sub(rb"(?m)^ +| +(?= |$)", b"", text)
    if QUOTE not in text or _quotes_whole_cells(text, separator):
        return text

    def requote(cell: re.Match[bytes]) -> bytes:
        if cell[1] and not any(map(is_row, cell[1].split(b"\n")[1:])):
            return cell[1]
        if cell[1] or (cell[0].lstrip().startswith(b'"') and cell[0].count(b'"') % 2):
            line = first_line + text.count(b"\n", 0, cell.start())
            raise SepsiscastError(f"line {line} opens a quote that is not closed, and would swallow the rows below.")
        return b'"%b"' % cell[0].replace(b'"', b'""')

    def is_row(line: bytes) -> bool:
        cells = line.split(separator)
        return len(cells) == len(header.names) and any(cell.isdigit() or b"." in cell[:-1] for cell in cells)

    ends = re.escape(separator) + b"\n"
    well_quoted, any_other = rb' *("(?:[^"]|"")*+") *?(?=[%b])' % ends, rb'[^%b"]*+"[^%b]*' % (ends, ends)
    return re.sub(rb"(?<![^%b])(?:%b|%b)" % (ends, well_quoted, any_other), requote, text)


def _quotes_whole_cells(text: bytes, separator: bytes) -> bool:
    """And none of them spans lines."""
    codes = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(codes == QUOTE)
    if (np.searchsorted(quotes, np.flatnonzero(codes == ord("\n"))) % 2).any():
        return False
    neighbours = np.append(codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
    return not neighbours.tobytes().translate(None, separator + b'\n"')
