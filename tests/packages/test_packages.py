import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*words, cwd=None, **more):
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=CLEAN | more, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_installation(prefix, python, **more):
    """Nothing may lead back to the checkout."""
    program = prefix / "bin" / "whimbrel"
    flown = json.loads(run(program, "fly", "takeoff", "--out", "flight", "--json", cwd=prefix))
    assert flown["outcome"] == "reached"
    assert str(prefix / "share") in (prefix / "flight" / "log.jsonl").read_text().splitlines()[0]
    run(
        program,
        "learn",
        "altitude",
        "--count",
        250,
        "--epochs",
        1,
        "--flights",
        1,
        "--out",
        "learnt",
        cwd=prefix,
    )
    assert (prefix / "learnt" / "model.onnx").exists()
    code = "import whimbrel; whimbrel.TakeoffEnv().reset(); print(whimbrel._core.program())"
    assert run(python, "-c", code, cwd=prefix, **more).strip() == str(program)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", ROOT / "build", "--prefix", prefix)
    return prefix


def test_cmake_installs_the_program_and_the_python_package(installed):
    check_installation(
        installed, sys.executable, PYTHONPATH=str(next(installed.glob("lib/python*/site-packages")))
    )


def test_an_outside_project_links_the_library(installed, tmp_path):
    prefixes = f"-DCMAKE_PREFIX_PATH={installed};{sys.prefix}"
    run("cmake", "-S", ROOT / "examples" / "outside_project", "-B", tmp_path, "-G", "Ninja", prefixes)
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "one_flight").startswith("reached after")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rep", "reproduce"),
        ("fly alt", "altitude"),
        ("fly altitude --wor", "--world"),
        ("fly altitude --out r", ""),
    ],
)
def test_bash_completes_commands_skills_and_options(installed, typed, offered):
    script = f"""source share/bash-completion/completions/whimbrel
        COMP_WORDS=(whimbrel {typed}); COMP_CWORD={len(typed.split())}
        _whimbrel bin/whimbrel; echo "${{COMPREPLY[@]}}" """
    assert run("bash", "-c", script, cwd=installed).strip() == offered


@pytest.mark.skipif(
    "WHIMBREL_WHEEL" not in os.environ, reason="WHIMBREL_WHEEL is not set; it builds all again"
)
def test_pip_builds_and_installs_a_wheel(tmp_path):
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--wheel-dir",
        tmp_path,
        ROOT,
        CMAKE_CXX_COMPILER_LAUNCHER="ccache",
        CXX="c++",  # As `./run` names it, so that the cache serves.
    )
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", *tmp_path.glob("*.whl"))
    check_installation(tmp_path / "venv", python)
