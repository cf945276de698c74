"""The tests run against the installed package, each in a folder of its own with the project's samples."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
# The wheel's own, unless the native one is named.
COMMAND = os.environ.get("LINKFOLD", str(Path(sys.executable).with_name("linkfold")))
SPRING, AUTUMN = "fixtures/wetlands.warc", "fixtures/wetlands-autumn.warc"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    for name in ["fixtures", "pipelines"]:
        shutil.copytree(PROJECT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


def command(words):
    return subprocess.run([COMMAND, *words.split(), "--quiet"], check=True, stdout=subprocess.PIPE, text=True).stdout


def tsv(result):
    result.write("result.tsv")
    return Path("result.tsv").read_text()
