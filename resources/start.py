"""Opens ANN Studio from a checkout, after installing whatever is missing. Needs only Python 3.11 or later.

python resources/start.py            the workbench; further arguments go to the annstudio command
python resources/start.py --test     the tests; further arguments go to pytest
"""

import ctypes
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Debian's package for each library that Qt loads: even without a screen, and for a window on X11.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
}


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this script may be run by any Python)
        sys.exit(f"ANN Studio needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["--test"]
    if sys.platform == "linux" and shutil.which("apt-get"):
        install_system_packages(missing_system_packages(x11=not testing and "WAYLAND_DISPLAY" not in os.environ))
    install_python_packages(".[test]" if testing else ".")
    if testing:
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "annstudio", *arguments])


def missing_system_packages(x11: bool) -> "list[str]":
    libraries = {**QT_LIBRARIES, **(X11_LIBRARIES if x11 else {})}
    missing = [package for library, package in libraries.items() if not can_load(library)]
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing.append("fonts-dejavu-core")
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: "list[str]") -> None:
    if not packages:
        return
    if (as_root := way_to_root()) is not None:
        say(f"Installing system packages: {' '.join(packages)}")
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        # One unreachable source fails the update, although the packages may still be had.
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        if subprocess.call([*apt, "install", "-y", "--no-install-recommends", *packages], stdout=sys.stderr) == 0:
            return
    command = f"sudo apt-get update && sudo apt-get install -y {' '.join(packages)}"
    sys.exit(f"Some system packages are missing. Run this, then start again:\n\n    {command}\n")


def way_to_root() -> "list[str] | None":
    """What goes before a command that needs root, or None if that would take a password."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        return ["sudo", "-n"]
    return None


def install_python_packages(requirement: str) -> None:
    """Installs again only when pyproject.toml has changed, or the checkout has moved."""
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    receipt = VENV / "installed.txt"
    if PYTHON.exists() and receipt.exists() and f"{recipe} {requirement}" in receipt.read_text().splitlines():
        return
    say("Installing ANN Studio's libraries into .venv. The first time, this takes a few minutes.")
    steps = [[str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--editable", requirement]]
    if not (PYTHON.exists() and receipt.exists()):
        steps.insert(0, [sys.executable, "-m", "venv", "--clear", str(VENV)])
    for step in steps:
        if subprocess.call(step, cwd=ROOT, stdout=sys.stderr):
            sys.exit("The installation failed; the reason is above. Check the network connection, then start again.")
    receipt.write_text(f"{recipe} .\n{recipe} {requirement}\n")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
