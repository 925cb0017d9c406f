"""A user's own policy or model, flown in the scenarios of `whimbrel eval`."""

import json
from collections.abc import Callable
from os import PathLike, fspath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from whimbrel._core import Evaluation, InputError, Scenarios, Senses
from whimbrel.flights import Observation

Policy = Callable[[Any], ArrayLike]


def _observation_of(sensed: Senses | list[float]) -> Any:
    if isinstance(sensed, list):
        return np.array(sensed, np.float32)
    seen: Observation = {"image": sensed.image, "state": np.array(sensed.state, np.float32)}
    if scan := sensed.scan:
        seen["scan"] = np.array(scan, np.float32)
    return seen


def evaluate(
    skill: str,
    policy: Policy | type | None = None,
    *,
    model: str | PathLike[str] = "",
    flights: int | None = None,
    recipe: str | PathLike[str] = "default",
    image_size: tuple[int, int] = (0, 0),
    out: str | PathLike[str] = "",
    overwrite: bool = False,
    **scenarios: Any,
) -> dict[str, Any]:
    """Flies `policy`, or else `model`, or else the shipped model, and returns what `eval --json` prints.

    A policy turns an observation of the skill's environment into its action. Flights run side by side, so a
    policy with a memory is given as its class, and each flight makes its own. With `out`, a report is written
    there. `scenarios` are the arguments of `Scenarios`.
    """
    if policy is not None and model:
        raise InputError("give a policy or a model, not both")
    evaluation = Evaluation(skill, fspath(recipe), Scenarios(**scenarios), flights, fspath(out))
    evaluation.model = fspath(model)
    # The supervisor takes an exception for a fault in flight, and would only count it as a failure.
    raised: list[BaseException] = []

    def begin() -> Callable[[Any], list[float]]:
        if raised:
            raise raised[0]
        choose: Any = policy() if isinstance(policy, type) else policy

        def act(sensed: Senses | list[float]) -> list[float]:
            try:
                return [float(part) for part in np.ravel(choose(_observation_of(sensed)))]
            except BaseException as error:
                raised.append(error)
                raise

        return act

    if policy is not None and skill == "takeoff":
        evaluation.take_off(begin)
    elif policy is not None:
        evaluation.fly_by_sight(skill, begin, image_size)
    try:
        result: dict[str, Any] = json.loads(evaluation.run(skill, overwrite))
        if raised:
            raise raised[0]
        return result
    finally:
        raised.clear()  # Its tracebacks hold the evaluation, in a cycle that the collector cannot see.
