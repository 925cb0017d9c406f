import numpy as np
from numpy.typing import NDArray

class InputError(ValueError): ...

class TakeoffFleet:
    """Many take-offs stepped at once. A row is the observations, then the hints for a critic."""

    def __init__(
        self,
        copies: int,
        seed: int,
        recipe: str = "takeoff",
        airframe: str = "iris",
        wind_m_s: float | None = None,
    ) -> None: ...
    @property
    def observations(self) -> int: ...
    @property
    def hints(self) -> int: ...
    @property
    def actions(self) -> int: ...
    @property
    def choices(self) -> int: ...
    def restart(self, copy: int, row: NDArray[np.float32]) -> None: ...
    def step(
        self,
        actions: NDArray[np.float32],
        rows: NDArray[np.float32],
        rewards: NDArray[np.float32],
        endings: NDArray[np.uint8],
    ) -> None:
        """Fills the last three. An ending is 0 for none, 1 for a failure and 2 for a truncation."""

    def take_finished(self) -> list[tuple[int, bool, float]]:
        """The whole take-offs that ended since the last call: copy, whether it held, peak drift in metres."""
