"""The program's commands, called from Python."""

import json
import subprocess
from typing import Any

from whimbrel._core import InputError, JobError, program

BAD_INPUT = 2


def command(*arguments: object, **options: object) -> Any:
    """Runs a command and returns its JSON: `command("collect", "altitude", count=500, out="data")`.

    An option that is True is a flag, and a tuple is numbers with commas between. A flight that fails still
    returns its result. Progress and the cause of an error go to standard error.
    """
    words = [str(argument) for argument in arguments]
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        for item in value if isinstance(value, list) else [value]:
            if item is True:
                words.append(option)
            elif item is not False and item is not None:
                words.append(f"{option}={','.join(map(str, item)) if isinstance(item, tuple) else item}")
    done = subprocess.run([program(), *words, "--json"], stdout=subprocess.PIPE)
    if done.stdout:
        return json.loads(done.stdout)
    error = InputError if done.returncode == BAD_INPUT else JobError
    raise error(f"`whimbrel {' '.join(words)}` ended with status {done.returncode}; its message is above")
