"""Set Tenor up in this folder, if that is still to do, and then start it or test it.

    python3 scripts/run.py app [ARGUMENTS FOR TENOR]
    python3 scripts/run.py tests [--extended] [ARGUMENTS FOR PYTEST]

It needs nothing but Python 3.11 to 3.14. Libraries go into `.venv`, at their pinned versions.
On Debian and Ubuntu it also installs the missing system libraries, through sudo.
"""

# An older Python, such as the one that macOS has, must get as far as the message about it.
from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

APP_PACKAGES = """
    ca-certificates fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0
    libportaudio2 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
    libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0 libasound2-plugins
"""
TEST_PACKAGES = "git pulseaudio pulseaudio-utils"
MACHINES = (
    "Windows on x86-64, macOS 14 or later on Apple silicon, and Linux on x86-64 with glibc 2.34 "
    "or later"
)
RUNTIME = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


def say(text: str) -> None:
    print(f"Tenor: {text}", file=sys.stderr, flush=True)


def run(*command: str | Path) -> None:
    if status := subprocess.call(command, stdout=sys.stderr, cwd=ROOT):
        sys.exit(f"Tenor: set-up stopped, as this failed ({status}): {' '.join(map(str, command))}")


def hand_over(*arguments: str | Path, cwd: Path | None = None) -> int:
    # Ctrl+C reaches both processes. Here it would kill Tenor before it had tidied up.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([PYTHON, *arguments], cwd=cwd)


def unsupported(target: str, release: str) -> str | None:
    """Say why the pinned libraries are not to be had for a machine.

    Args:
        target: what Python was built for, such as `linux-x86_64`, `macosx-arm64` or `win-amd64`.
        release: the version of macOS or of glibc.
    """
    numbers = tuple(int(part) for part in release.split(".")[:2] if part.isdecimal())
    if target.startswith("macosx"):
        if not target.endswith("arm64"):
            return "this is an Intel Mac, or a Python built for one"
        # A Python built with an old SDK is told 10.16 by every newer macOS.
        return f"this is macOS {release}" if (10, 16) < numbers < (14,) else None
    if target == "linux-x86_64":
        return f"this Linux's glibc is {release or 'missing'}" if numbers < (2, 34) else None
    return None if target == "win-amd64" else f"this Python is built for {target}"


def check_machine() -> None:
    if sys.platform == "darwin":
        why = unsupported(f"macosx-{platform.machine()}", platform.mac_ver()[0])
    else:
        why = unsupported(sysconfig.get_platform(), platform.libc_ver()[1])
    if why:
        sys.exit(f"Tenor cannot be installed: {why}. Its libraries are built for {MACHINES}.")
    if sys.platform == "win32":
        try:
            ctypes.CDLL("msvcp140.dll")
        except OSError:
            sys.exit(f"Tenor needs Microsoft's Visual C++ runtime. Install it from {RUNTIME}")


def install_system_packages(wanted: list[str]) -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    form = "-f=${db:Status-Abbrev}${Package}, ${Provides}\n"
    listing = subprocess.check_output(["dpkg-query", "-W", form], text=True).splitlines()
    # A package may have been renamed, and then its successor provides the old name.
    present = {n.split()[0] for e in listing if e[1] == "i" for n in e[3:].split(",") if n.strip()}
    if subprocess.call([sys.executable, "-c", "import ensurepip"], stderr=subprocess.DEVNULL):
        wanted.append("python3-venv")
    if missing := [name for name in wanted if name not in present]:
        sudo = ["sudo"] if os.geteuid() else []
        if sudo and not shutil.which("sudo"):
            say(f"if it does not start, ask for these to be installed: {' '.join(missing)}")
            return
        say(f"installing system packages: {' '.join(missing)}")
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]
        run(*apt, "update")
        run(*apt, "install", "--no-install-recommends", *missing)


def install_libraries(extras: str) -> None:
    pins = (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    wanted = hashlib.sha256(pins + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say("installing its libraries into .venv. This happens once, and takes a few minutes.")
    if "deep" in extras:
        cuda = " On Linux, PyTorch brings about 4.5 GB of CUDA libraries." * (
            sys.platform == "linux"
        )
        say(f"the extended tests need every extra, and download about 3 GB of models.{cuda}")
    if not any(VENV.glob("installed*")):
        run(sys.executable, "-m", "venv", VENV)
    run(PYTHON, "-m", "pip", "install", "-q", "-c", "requirements.txt", "-e", f".{extras}")
    stamp.write_text(wanted)


def main() -> int:
    what, *arguments = sys.argv[1:] or [""]
    if what not in ("app", "tests"):
        sys.exit(__doc__)
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit("Tenor needs Python 3.11 to 3.14, for which its pinned libraries are built.")
    check_machine()
    install_system_packages((APP_PACKAGES + TEST_PACKAGES * (what == "tests")).split())
    if what == "app":
        install_libraries("")
        return hand_over(ROOT / "main.py", *arguments)
    install_libraries(
        "[test,dev,opensmile,deep,cluster]" if "--extended" in arguments else "[test]"
    )
    return hand_over("-m", "pytest", *arguments, cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
