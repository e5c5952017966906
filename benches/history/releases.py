"""Downloads the files of a published release with its registry's own client, and keeps them."""

import enum
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from history import files
from history.files import Files
from rig import Broken, say

# The packaging tools write these, so they are no part of anybody's change.
GENERATED = {"PKG-INFO", ".cargo_vcs_info.json", ".cargo-ok", "Cargo.lock"}


class Language(enum.Enum):
    PYTHON = "Python"
    RUST = "Rust"
    JAVASCRIPT = "JavaScript"


@dataclass(frozen=True)
class Release:
    language: Language
    package: str
    version: str

    def files(self, cache: Path) -> Files:
        name = f"{self.package.replace('/', '-')}-{self.version}"
        folder = cache / "releases" / self.language.value / name
        if not folder.exists():
            self.download(folder)
        published = files.read(folder)
        # Cargo publishes a manifest of its own making, and the author's beside it.
        if "Cargo.toml.orig" in published:
            published["Cargo.toml"] = published.pop("Cargo.toml.orig")
        return {path: content for path, content in published.items() if not is_generated(path)}

    def download(self, folder: Path) -> None:
        say(f"downloading {self.package} {self.version}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        # It is renamed into place, so that an interrupted download is never taken for a whole one.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            match self.language:
                case Language.PYTHON:
                    unpacked = self.with_pip(Path(scratch))
                case Language.RUST:
                    unpacked = self.with_cargo(Path(scratch))
                case Language.JAVASCRIPT:
                    unpacked = self.with_npm(Path(scratch))
            unpacked.rename(folder)

    def with_pip(self, scratch: Path) -> Path:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", self.package]
        client([*pip, f"{self.package}=={self.version}"], scratch)
        return unpack_only_archive(scratch)

    def with_npm(self, scratch: Path) -> Path:
        client(["npm", "pack", "--ignore-scripts", f"{self.package}@{self.version}"], scratch)
        return unpack_only_archive(scratch)

    def with_cargo(self, scratch: Path) -> Path:
        """Cargo downloads only dependencies, so an empty crate depends on this release."""
        client(["cargo", "init", "--lib", "--vcs=none", "--name=empty"], scratch)
        with (scratch / "Cargo.toml").open("a") as manifest:
            manifest.write(f'{self.package} = "={self.version}"\n')
        metadata = json.loads(client(["cargo", "metadata", "--format-version=1"], scratch))
        crates = {crate["name"]: crate for crate in metadata["packages"]}
        source = Path(crates[self.package]["manifest_path"]).parent
        return Path(shutil.copytree(source, scratch / "unpacked"))


def client(command: list[str], folder: Path) -> str:
    """Runs a package manager with the caller's own settings, and returns what it printed."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Broken(f"`{' '.join(command)}` exited with {done.returncode}: {done.stderr[-1000:]}")
    return done.stdout


def unpack_only_archive(folder: Path) -> Path:
    (archive,) = folder.iterdir()
    with tarfile.open(archive) as tar:
        tar.extractall(folder / "unpacked", filter="data")
    (top,) = (folder / "unpacked").iterdir()
    return top


def is_generated(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return path in GENERATED or any(part.endswith((".egg-info", ".pyc")) for part in parts)
