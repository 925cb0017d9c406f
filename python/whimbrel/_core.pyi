from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from whimbrel.aliases import Quaternion, Sighting, Triple

__version__: str
STATE_SIZE: int
ACTION_SIZE: int

class InputError(ValueError): ...
class JobError(RuntimeError): ...

def skill_names() -> list[str]: ...
def program() -> str: ...
def rgb_from_ros(
    encoding: str, size: tuple[int, int], step: int, big_endian: bool, data: NDArray[np.uint8], /
) -> NDArray[np.uint8]: ...

class Rendering:
    @property
    def rgb(self) -> NDArray[np.uint8]: ...
    @property
    def depth_m(self) -> NDArray[np.float32]:
        """Along the optical axis; infinity for the sky."""

    @property
    def objects(self) -> NDArray[np.int32]:
        """Indices into `World.objects`; -1 for the sky."""

class Hit:
    distance_m: float
    object: int
    point_m: list[float]
    normal: list[float]

class World:
    """A kind of generated world, or an SDF file. Any number of threads may use one."""

    def __init__(self, name: str, seed: int = 0, light: str = "", textures: Sequence[str] = ()) -> None: ...
    @property
    def objects(self) -> list[tuple[str, str]]:
        """The name and kind of each."""

    def render(
        self,
        position_m: Sequence[float],
        angles_deg: Sequence[float] = (0, 0, 0),
        size: tuple[int, int] = (640, 480),
        fov_deg: float = 90,
    ) -> Rendering: ...
    def cast(self, origin_m: Sequence[float], direction: Sequence[float]) -> Hit | None: ...
    def nearest(self, point_m: Sequence[float]) -> Hit | None: ...

class Model:
    """An ONNX file, or a skill's name for its shipped model."""

    def __init__(self, name: str) -> None: ...
    @property
    def classes(self) -> list[str]: ...
    def classify(self, rgb: NDArray[np.uint8]) -> dict[str, float]: ...
    def detect(self, rgb: NDArray[np.uint8], threshold: float = 0.25) -> list[Sighting]: ...
    def act(self, observations: NDArray[np.float32]) -> list[float]: ...

class Scenarios:
    """Which flights to fly. What is left out is drawn from the seed."""

    def __init__(
        self,
        *,
        seed: int = 0,
        flight: int = 0,
        world: str = "",
        light: str = "",
        start: Sequence[float] = (),
        target: Sequence[float] = (),
        speed_m_s: float | None = None,
        wind_m_s: float | None = None,
        airframe: str = "",
    ) -> None: ...

class FlightFleet:
    image_size: tuple[int, int]
    scan_size: int
    steps_per_s: float

    def __init__(
        self, skill: str, scenarios: Scenarios, copies: int, image_size: tuple[int, int] = (0, 0)
    ) -> None: ...
    def advance(
        self,
        actions: NDArray[np.float32],
        images: NDArray[np.uint8],
        states: NDArray[np.float32],
        scans: NDArray[np.float32],
        rewards: NDArray[np.float32],
        endings: NDArray[np.uint8],
    ) -> None:
        """Fills all but the actions. A copy whose ending is not 0 starts its next flight instead."""

class Senses:
    image: NDArray[np.uint8]
    state: list[float]
    scan: list[float]

class Evaluation:
    model: str

    def __init__(
        self, skill: str, recipe: str, scenarios: Scenarios, flights: int | None, out: str
    ) -> None: ...
    def fly_by_sight(
        self, skill: str, begin: Callable[[], Callable[[Senses], list[float]]], size: tuple[int, int], /
    ) -> None: ...
    def take_off(self, begin: Callable[[], Callable[[list[float]], list[float]]], /) -> None: ...
    def run(self, skill: str, overwrite: bool, /) -> str: ...

class Estimate:
    time_s: float
    position_m: Triple
    orientation: Quaternion
    velocity_body: Triple
    angular_velocity_body: Triple

    def __init__(
        self,
        time_s: float,
        position_m: Triple,
        orientation: Quaternion,
        velocity_body: Triple,
        angular_velocity_body: Triple,
    ) -> None: ...

class Frame:
    time_s: float
    rgb: NDArray[np.uint8]
    focal_px: float

class Range:
    time_s: float
    distance_m: float
    max_distance_m: float

    def __init__(self, time_s: float, distance_m: float, max_distance_m: float) -> None: ...

class Scan:
    """A beam is its angle (0 down, a quarter turn ahead), its distance and its age at `time_s`."""

    time_s: float
    beams: list[Triple]
    max_distance_m: float

    def __init__(self, time_s: float, beams: Sequence[Triple], max_distance_m: float) -> None: ...

class Observation:
    time_s: float
    estimate: Estimate
    frame: Frame
    range_down: Range | None
    range_forward: Range | None
    scan: Scan | None

class Simulation:
    """One of a skill's scenarios, in the air, flown by velocities."""

    target_m: list[float]
    camera_mount: tuple[Triple, Quaternion]
    true_pose: tuple[Triple, Quaternion]
    collided: bool

    def __init__(self, skill: str, scenarios: Scenarios, image_size: tuple[int, int] = (0, 0)) -> None: ...
    def advance(self, velocity: Sequence[float], yaw_rate_rad_s: float, duration_s: float) -> None:
        """The velocity is east, north and up."""

    def observe(self) -> Observation: ...

class Limits:
    speed_m_s: float | None
    ceiling_m: float | None
    distance_m: float | None
    duration_s: float | None

class Pilot:
    """A skill under the supervisor, fed readings from any thread while another runs `fly_to`."""

    needs_lidar: bool

    def __init__(
        self,
        skill: str,
        model: str,
        settings: Sequence[str],
        clock: Callable[[], float],
        send: Callable[[Triple, float], None],
    ) -> None: ...
    def set_camera(
        self,
        size: tuple[int, int],
        matrix: Sequence[float],
        distortion: Sequence[float],
        fisheye: bool,
        position_m: Sequence[float],
        angles_deg: Sequence[float],
    ) -> None: ...
    def feed_estimate(self, estimate: Estimate, /) -> None: ...
    def feed_range(self, range: Range, forward: bool) -> None: ...
    def feed_scan(self, scan: Scan, /) -> None: ...
    def feed_image(self, time_s: float, rgb: NDArray[np.uint8], /) -> None: ...
    def fly_to(
        self,
        target: Sequence[float],
        speed_m_s: float | None,
        radius_m: float | None,
        limits: Limits,
        on_state: Callable[[str], None],
        on_decision: Callable[[float, list[tuple[str, float]], list[Sighting]], None],
    ) -> tuple[bool, str]:
        """Returns whether it arrived, and why it ended."""

    def interrupt(self) -> None: ...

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

    def advance(
        self,
        actions: NDArray[np.float32],
        rows: NDArray[np.float32],
        rewards: NDArray[np.float32],
        endings: NDArray[np.uint8],
    ) -> None:
        """As `step`, but a copy whose ending is not 0 starts again instead."""

    def take_finished(self) -> list[tuple[int, bool, float]]:
        """The whole take-offs that ended since the last call: copy, whether it held, peak drift in metres."""
