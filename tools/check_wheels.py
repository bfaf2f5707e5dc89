"""Check that installing Earmark compiles nothing but what the README says: `python tools/check_wheels.py`.

uv resolves for each Python and platform, taking the newest versions as pip does. Nothing is installed.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "Linux": "x86_64-manylinux_2_28",
    "Arm Linux": "aarch64-manylinux_2_28",
    "macOS": "aarch64-apple-darwin",
    "Intel macOS": "x86_64-apple-darwin",
    "Windows": "x86_64-pc-windows-msvc",
}
OLDEST_MACOS = "14.0"
INSTALLS = {
    "pip install": ("pyproject.toml", "--extra", "recogniser", "--extra", "s3"),
    "make install": ("requirements.lock", "--no-deps"),
}
# The README names each of these.
KNOWN_GAPS = {("pocketsphinx", "3.12", "Arm Linux"), *(("pocketsphinx", "3.14", platform) for platform in PLATFORMS)}
UNSUPPORTED = {("3.14", "Intel macOS")}


def faults(install: str, python: str, platform: str) -> list[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-python-downloads", *INSTALLS[install]]
    command += ["--python-version", python, "--python-platform", PLATFORMS[platform], "--format", "pylock.toml"]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    where = f"{install}, Python {python}, {platform}"
    if done.returncode:
        return [f"{where}: {done.stderr.strip()}"]
    # uv lists only the wheels that fit.
    return [
        f"{where}: {package['name']} {package['version']} has no wheel"
        for package in tomllib.loads(done.stdout)["packages"]
        if not package.get("wheels") and (package["name"], python, platform) not in KNOWN_GAPS
    ]


def main() -> None:
    cases = [case for case in product(INSTALLS, PYTHONS, PLATFORMS) if case[1:] not in UNSUPPORTED]
    with ThreadPoolExecutor(4) as pool:
        found = [fault for each in pool.map(lambda case: faults(*case), cases) for fault in each]
    if found:
        sys.exit("\n".join(found))
    print(f"{len(cases)} installs need no compiler, except as the README says")


if __name__ == "__main__":
    main()
