"""Errors carry facts. Here the settings that they advise become options."""

import logging
import shlex

from sepsiscast.errors import SepsiscastError, Setting

_SINGULAR = {"columns": "column", "units": "unit", "variables": "variable"}


def as_option(setting: Setting) -> str:
    """
    >>> as_option(Setting("units", "umol/L", "Creatinine"))
    '--unit Creatinine=umol/L'
    """
    flag = "--" + _SINGULAR.get(setting.name, setting.name).replace("_", "-")
    if setting.value is None:
        return flag
    value = f"{setting.key}={setting.value}" if setting.key else setting.value
    return f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"


class OptionFormatter(logging.Formatter):
    """For a log record whose message is an error."""

    def format(self, record: logging.LogRecord) -> str:
        return record.msg.worded(as_option) if isinstance(record.msg, SepsiscastError) else super().format(record)
