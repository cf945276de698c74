"""Builds the package with maturin, and adds the `linkfold` command, since maturin makes a module or a program and not both."""

import base64
import hashlib
import json
import subprocess
import zipfile
from pathlib import Path
from typing import Any

import maturin
from maturin import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel, prepare_metadata_for_build_wheel

__all__ = [
    "build_editable", "build_sdist", "build_wheel", "get_requires_for_build_sdist", "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    return _with_command(Path(wheel_directory, maturin.build_wheel(wheel_directory, config_settings, metadata_directory)))


def build_editable(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    return _with_command(Path(wheel_directory, maturin.build_editable(wheel_directory, config_settings, metadata_directory)))


def _build_command() -> Path:
    # With the features of the whole workspace, it shares the library's build with the module.
    cargo = ["cargo", "build", "--locked", "--release", "--workspace", "--bins", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.run(cargo, check=True, stdout=subprocess.PIPE).stdout.splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def _with_command(wheel: Path) -> str:
    command = _build_command()
    with zipfile.ZipFile(wheel) as built:
        *members, (record, listed) = sorted(
            ((member, built.read(member)) for member in built.infolist()), key=lambda one: one[0].filename.endswith("/RECORD")
        )
    script = zipfile.ZipInfo(f"{record.filename.split('.dist-info')[0]}.data/scripts/{command.name}")
    content = command.read_bytes()
    script.external_attr = 0o100755 << 16
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    listed = f"{script.filename},sha256={digest},{len(content)}\n".encode() + listed
    with zipfile.ZipFile(wheel, "w") as whole:
        for member, data in [*members, (script, content), (record, listed)]:
            whole.writestr(member, data, zipfile.ZIP_DEFLATED)
    return wheel.name
