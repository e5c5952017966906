"""A Harbor environment that needs no container engine: a scratch root with the host's /usr.

It ignores the Dockerfile, and shares the host's network and process ids. As with `docker exec`, a
command goes on running when Harbor stops waiting for it, and a later command can signal it.
"""

import asyncio
import os
import shutil
import signal
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, Process
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

FOLDERS = ["app", "logs/agent", "logs/artifacts", "logs/verifier", "root", "tmp"]


class Bubblewrap(BaseEnvironment):
    _root: Path
    _commands: list[Process]

    @staticmethod
    def type() -> str:
        return "bubblewrap"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities()

    def _validate_definition(self) -> None:
        pass

    async def start(self, force_build: bool) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="root-"))
        self._commands = []
        for folder in FOLDERS:
            (self._root / folder).mkdir(parents=True)
        for link in ["bin", "lib", "lib64"]:
            (self._root / link).symlink_to(f"usr/{link}")

    async def stop(self, delete: bool) -> None:
        for command in self._commands:
            if command.returncode is None:
                os.killpg(command.pid, signal.SIGKILL)
                await command.wait()
        shutil.rmtree(self._root)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        process = await asyncio.create_subprocess_exec(
            shutil.which("bwrap") or "bwrap",
            *("--bind", self._root, "/"),
            *("--ro-bind", "/usr", "/usr"),
            *("--ro-bind", "/etc/ssl", "/etc/ssl"),
            *("--ro-bind", "/proc", "/proc"),
            *("--dev", "/dev"),
            *("--chdir", cwd or "/app"),
            *("bash", "-c", command),
            env={"HOME": "/root", "PATH": "/usr/bin", **(self._merge_env(env) or {})},
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,
        )
        self._commands.append(process)
        stdout, stderr = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(
            stdout=stdout.decode(), stderr=stderr.decode(), return_code=await process.wait()
        )

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        # Some of Harbor's environments drop a file's mode, so this one does too.
        shutil.copyfile(source_path, self._on_host(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        shutil.copytree(source_dir, self._on_host(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        shutil.copyfile(self._on_host(source_path), target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        shutil.copytree(self._on_host(source_dir), target_dir, dirs_exist_ok=True)

    def _on_host(self, path: str) -> Path:
        return self._root / path.lstrip("/")
