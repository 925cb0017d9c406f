import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Whimbrel:
    """Runs the built program in a scratch folder, as a user would."""

    program = Path(os.environ.get("WHIMBREL_BUILD", ROOT / "build")) / "bin" / "whimbrel"

    def __init__(self, folder):
        self.folder = folder

    def run(self, *args, status=0, env=None, timeout=600, caps=None):
        def set_caps():
            for kind, most in caps.items():
                resource.setrlimit(kind, (most, most))

        done = subprocess.run(
            [self.program, *map(str, args)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=timeout,
            preexec_fn=set_caps if caps else None,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def refusal(self, *args, **options):
        return self.run(*args, status=2, **options).stderr


@pytest.fixture
def whimbrel(tmp_path):
    return Whimbrel(tmp_path)


@pytest.fixture(scope="session")
def whimbrel_in():
    """For fixtures that outlive one test: `whimbrel_in(folder)`."""
    return Whimbrel


@pytest.fixture(scope="session")
def test_data():
    if "WHIMBREL_TEST_DATA" not in os.environ:
        pytest.skip("WHIMBREL_TEST_DATA is not set")
    return Path(os.environ["WHIMBREL_TEST_DATA"])
