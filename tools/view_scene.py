"""Draws the lines of a flight's log, and of a simulation's truth, in Rerun."""

import json
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rerun as rr
import rerun.blueprint as rrb

Entry = dict[str, Any]
TRACK_STEP_M = 0.2
BLUE, GREEN, ORANGE, RED = (40, 110, 230), (30, 170, 80), (240, 150, 20), (220, 50, 50)


class Tail:
    """The whole lines that have been added to a file since the last look."""

    def __init__(self, path: Path, since_s: float) -> None:
        self._path, self._since_s, self._offset = path, since_s, 0

    def entries(self) -> Iterator[Entry]:
        if not self._path.exists() or self._path.stat().st_mtime < self._since_s:
            return
        with self._path.open("rb") as file:
            file.seek(self._offset)
            while (line := file.readline()).endswith(b"\n"):
                self._offset += len(line)
                try:
                    yield json.loads(line)
                except ValueError:
                    continue  # A power cut tore it.


def numbers(values: Any) -> Any:
    return np.array(values, float)  # The log's null becomes NaN.


def pose_of(entry: Entry) -> rr.Transform3D:
    return rr.Transform3D(
        translation=numbers(entry["position"]), quaternion=np.roll(numbers(entry["attitude"]), -1)
    )


def layout(start: Any, target: Any) -> rrb.Blueprint:
    """Looks down on the route, since the ground may reach the horizon."""
    middle, span_m = (start + target) / 2, max(math.dist(start, target), 8)
    eye = rrb.EyeControls3D(position=middle + span_m * np.array([-0.1, -0.35, 0.8]), look_target=middle)
    beside = rrb.Vertical(
        rrb.Spatial2DView(name="Camera", origin="world/camera"),
        rrb.BarChartView(name="Classes", origin="classes"),
        rrb.TimeSeriesView(name="Commands and wind", origin="plots"),
        rrb.TextLogView(name="Status", origin="status"),
        row_shares=[3, 1, 2, 1],
    )
    world = rrb.Spatial3DView(
        name="World", origin="world", contents=["/world/**", "- /world/camera/boxes"], eye_controls=eye
    )
    return rrb.Blueprint(rrb.Horizontal(world, beside, column_shares=[3, 2]), collapse_panels=True)


class Scene:
    def __init__(self, stream: rr.RecordingStream, folder: Path) -> None:
        self._stream, self._log, self._folder = stream, stream.log, folder
        self._tracks: dict[str, list[Any]] = {}
        self._said: dict[str, str] = {}
        self._target: Any = None
        self._log("world", rr.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)

    def follow(self, since_s: float, ended: threading.Event) -> None:
        tails = [Tail(self._folder / name, since_s) for name in ("truth.jsonl", "log.jsonl")]
        last_look = False
        while not last_look:
            last_look = ended.wait(0.05)
            for tail in tails:
                for entry in tail.entries():
                    if "t" in entry:
                        self._stream.set_time("flight", duration=entry["t"])
                    if draw := getattr(self, f"_draw_{entry.get('kind')}", None):
                        draw(entry)

    def _draw_flight(self, header: Entry) -> None:
        targets = [[*goal["target"], 0][:3] for goal in header.get("legs", [header]) if "target" in goal]
        self._target = numbers(targets[-1])
        self._log("world/targets", rr.Points3D(targets, radii=0.3, colors=RED), static=True)

    def _draw_mesh(self, mesh: Entry) -> None:
        corners = numbers(mesh["positions"]).reshape(-1, 3)[mesh["triangles"]].reshape(-1, 3, 3)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        poses = numbers(mesh["poses"]).reshape(-1, 3, 4)
        shape = rr.Mesh3D(
            vertex_positions=corners.reshape(-1, 3),
            vertex_normals=normals.repeat(3, 0),
            albedo_factor=mesh["colour"],
        )
        copies = rr.InstancePoses3D(translations=poses[:, :, 3], mat3x3=poses[:, :, :3])
        self._log(f"world/things/{mesh['object']}/{mesh['part']}", shape, copies, static=True)

    def _draw_truth(self, truth: Entry) -> None:
        self._extend("true_track", truth["position"], GREEN)
        self._log(
            "world/wind", rr.Arrows3D(origins=[truth["position"]], vectors=[truth["wind"]], colors=BLUE)
        )
        self._log("plots/wind", rr.Scalars(math.hypot(*truth["wind"])))

    def _draw_tick(self, tick: Entry) -> None:
        self._say("supervisor", tick["state"])
        if "position" not in tick:
            return
        if "track" not in self._tracks:
            self._stream.send_blueprint(layout(numbers(tick["position"]), self._target))
        self._log("world/vehicle", pose_of(tick), rr.Boxes3D(half_sizes=[(0.2, 0.2, 0.04)], colors=ORANGE))
        self._extend("track", tick["position"], ORANGE)
        sent = tick.get("sent", {})
        if "velocity" in sent:
            velocity = numbers(sent["velocity"])
            self._log(
                "world/command",
                rr.Arrows3D(origins=numbers([tick["position"]]), vectors=[velocity], colors=RED),
            )
            for name, part in zip(("east", "north", "up"), velocity, strict=True):
                self._log(f"plots/{name}", rr.Scalars(part))
        if "thrust" in sent:
            self._log("plots/thrust", rr.Scalars(numbers(sent["thrust"])))

    def _draw_decision(self, decision: Entry) -> None:
        self._say("skill", decision["status"])
        if classes := decision["classes"]:
            self._say("classes", "The bars are " + ", ".join(classes))
            self._log("classes", rr.BarChart(numbers(list(classes.values()))))
        if "offset" in decision.get("frame", {}):
            self._show_frame(decision["frame"], decision.get("boxes", []))
        if scan := decision.get("scan"):
            angles, distances = (
                np.radians(numbers(scan["angles_cdeg"]) / 100),
                numbers(scan["distances_mm"]) / 1000,
            )
            points = distances[:, None] * np.column_stack([np.sin(angles), 0 * angles, -np.cos(angles)])
            self._log(
                "world/lidar", pose_of(scan), rr.Points3D(points[distances > 0], radii=0.02, colors=RED)
            )

    def _show_frame(self, frame: Entry, boxes: list[Entry]) -> None:
        with (self._folder / "frames.mjpeg").open("rb") as frames:
            frames.seek(frame["offset"])
            self._log(
                "world/camera/image",
                rr.EncodedImage(contents=frames.read(frame["bytes"]), media_type="image/jpeg"),
            )
        if "size" not in frame:
            return
        lens = rr.Pinhole(
            resolution=frame["size"],
            focal_length=frame["focal_px"],
            camera_xyz=rr.ViewCoordinates.FLU,
            image_plane_distance=1,
        )
        self._log("world/camera", pose_of(frame), lens)
        corners = numbers([box["xyxy"] for box in boxes]).reshape(-1, 4) * np.tile(frame["size"], 2)
        labels = [f"{box['class']} {box['score'] or 0:.2f}" for box in boxes]
        self._log(
            "world/camera/boxes",
            rr.Boxes2D(array=corners, array_format=rr.Box2DFormat.XYXY, labels=labels, colors=RED),
        )

    def _extend(self, name: str, position: Any, colour: tuple[int, int, int]) -> None:
        """In pieces, so that the cost of a step does not grow with the flight."""
        points = self._tracks.setdefault(name, [numbers(position)])
        if math.dist(points[-1], numbers(position)) < TRACK_STEP_M:
            return
        points.append(numbers(position))
        piece = (len(points) - 2) // 50
        self._log(f"world/{name}/{piece}", rr.LineStrips3D([points[50 * piece :]], colors=colour, radii=-1.5))

    def _say(self, speaker: str, text: str) -> None:
        if text and self._said.get(speaker) != text:
            self._said[speaker] = text
            self._log(f"status/{speaker}", rr.TextLog(text))
