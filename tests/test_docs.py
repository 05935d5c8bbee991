"""The docs' `sh` and `python` blocks run as written. Those marked `shell` need real data, Docker or a network."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from sepsiscast.cli.parser import COMMANDS, build_parser
from sepsiscast.schema.variables import CHALLENGE
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDES_PORT = "8437"
RUNNERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}
SCRIPTS = [
    pytest.param(language, "".join(blocks), id=f"{page.stem}-{language}")
    for page in PAGES
    for language in RUNNERS
    if (blocks := re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.parametrize(("language", "script"), SCRIPTS)
def test_the_commands_run(language, script, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in ("driver.py", "train_model.py"):
        shutil.copy(ROOT / name, tmp_path)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}"}
    with socket.create_server(("127.0.0.1", 0)) as free:
        command = [*RUNNERS[language], script.replace(GUIDES_PORT, str(free.getsockname()[1]))]
    with (tmp_path / "said").open("w") as said:
        run = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=said, stderr=said, start_new_session=True)
    try:
        assert run.wait() == 0, (tmp_path / "said").read_text()
    finally:
        with contextlib.suppress(ProcessLookupError):  # A script that fails may leave its server running.
            os.killpg(run.pid, signal.SIGKILL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_table_of_variables_is_the_codes():
    lines = (ROOT / "docs/input.md").read_text().splitlines()
    for each in (variable for variable in CHALLENGE if not variable.is_flag):
        (row,) = (line for line in lines if f"`{each.name}` {each.low:,g}\N{EN DASH}{each.high:,g}" in line)
        unit, _, others = map(str.strip, row.split("|")[1:-1])
        assert (unit, others) == (each.unit, ", ".join(other for other, *_ in each.conversions))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(command, capsys):
    with pytest.raises(SystemExit):
        build_parser([command]).parse_args([command, "--help"])
    assert f"sepsiscast {command}" in capsys.readouterr().out.split("examples:")[1]
