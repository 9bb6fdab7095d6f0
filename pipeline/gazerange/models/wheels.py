"""Models that their makers publish inside a wheel on PyPI. It is kept as a file, never installed."""

import logging
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from gazerange.errors import GazerangeError
from gazerange.files import atomic_path

log = logging.getLogger(__name__)


def wheel_folder(wheel: str) -> Path:
    """Beside the Hub's cache, so that HF_HOME moves all models together."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "gazerange" / Path(wheel).stem


def download_wheel(wheel: str) -> Path:
    """The same file on every system. It goes through pip, which knows the user's mirror and proxy."""
    from huggingface_hub import constants

    if constants.is_offline_mode():
        raise GazerangeError(f"{wheel} could not be downloaded (HF_HUB_OFFLINE is set).")
    package, version, python, _, platform = Path(wheel).stem.split("-")
    log.info("Downloading %s with pip", wheel)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "pip", "download", f"{package}=={version}", "--dest", scratch]
        command += ["--no-deps", "--only-binary=:all:", "--no-input", "--disable-pip-version-check"]
        command += ["--platform", platform, "--python-version", python.removeprefix("cp")]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if pip.returncode:
            cause = pip.stderr.strip().rpartition("\n")[2]
            raise GazerangeError(f"{wheel} could not be downloaded (pip: {cause}).")
        with atomic_path(wheel_folder(wheel) / wheel) as path:
            shutil.copyfile(Path(scratch, wheel), path)
    return wheel_folder(wheel)
