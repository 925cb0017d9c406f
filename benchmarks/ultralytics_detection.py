"""Trains, scores and times Ultralytics' smallest detector, for comparison with `train detect`.

    python benchmarks/ultralytics_detection.py train DATA runs/peer --size 224 --seconds 1800
    python benchmarks/ultralytics_detection.py score DATA runs/peer --sizes 160 192 224 256
    python benchmarks/ultralytics_detection.py export runs/peer --sizes 224
    python benchmarks/ultralytics_detection.py time runs/peer/224.onnx runs/ours/model.onnx

It needs ultralytics, onnx, onnxslim, onnxruntime and pycocotools. DATA has train/ and valid/, each with
images/ and labels/. The settings favour the peer: one thread that is stopped by processor time, so that no
core waits for another; images in memory; no validation while training; and a step for every batch.
"""

import argparse
import contextlib
import io
import shutil
import time
import types
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

SPLITS = {"train": "train", "val": "valid"}


def read_boxes(labels: Path) -> list[tuple[int, float, float, float, float]]:
    """Returns each object's class, left, top, right and bottom, as shares of the image."""
    boxes = []
    for line in filter(str.strip, labels.read_text().splitlines()):
        label, *numbers = map(float, line.split())
        points = np.reshape(numbers, (-1, 2))
        if len(points) == 2:
            points = np.array([points[0] - points[1] / 2, points[0] + points[1] / 2])
        boxes.append((int(label), *points.min(0).clip(0, 1), *points.max(0).clip(0, 1)))
    return boxes


def as_plain_boxes(data: Path, copy: Path) -> Path:
    """Ultralytics misreads or drops a file that mixes boxes and polygons."""
    classes = 0
    for split in SPLITS.values():
        shutil.copytree(data / split / "images", copy / split / "images", dirs_exist_ok=True)
        (copy / split / "labels").mkdir(exist_ok=True)
        for labels in (data / split / "labels").glob("*.txt"):
            lines = []
            for label, left, top, right, bottom in read_boxes(labels):
                classes = max(classes, label + 1)
                lines.append(
                    f"{label} {(left + right) / 2} {(top + bottom) / 2} {right - left} {bottom - top}\n"
                )
            (copy / split / "labels" / labels.name).write_text("".join(lines))
    paths = "".join(f"{key}: {folder}/images\n" for key, folder in SPLITS.items())
    (copy / "data.yaml").write_text(f"{paths}nc: {classes}\n")
    return copy / "data.yaml"


def train(options: argparse.Namespace) -> None:
    import torch
    from ultralytics import YOLO
    from ultralytics.engine import trainer

    trainer.time = types.SimpleNamespace(time=time.process_time, sleep=time.sleep)
    model = YOLO("yolo26n.yaml")
    model.add_callback("on_train_epoch_start", lambda _: torch.set_num_threads(1))
    out = options.out.resolve()
    model.train(
        data=as_plain_boxes(options.data, out / "data"), imgsz=options.size, time=options.seconds / 3600,
        batch=16, nbs=16, workers=0, cache="ram", device="cpu", pretrained=False, plots=False, val=False,
        amp=False, deterministic=False, project=out.parent, name=out.name, exist_ok=True,
    )  # fmt: skip
    print(f"{time.process_time():.0f} s of processor time")


def mean_precisions(
    truth: list[dict[str, Any]], found: list[dict[str, Any]], images: int
) -> tuple[float, float]:
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {
            "images": [{"id": image} for image in range(images)],
            "categories": [{"id": label} for label in {box["category_id"] for box in truth}],
            "annotations": [box | {"id": i + 1, "iscrowd": 0, "area": 1} for i, box in enumerate(truth)],
        }
        coco.createIndex()
        evaluation = COCOeval(coco, coco.loadRes(found), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return evaluation.stats[1], evaluation.stats[0]


def score(options: argparse.Namespace) -> None:
    """Scores both of the model's heads, the one that needs no suppression and the one that does."""
    import torch
    from ultralytics import YOLO

    def entry(
        image: int, label: float, left: float, top: float, right: float, bottom: float
    ) -> dict[str, Any]:
        return {"image_id": image, "category_id": int(label), "bbox": [left, top, right - left, bottom - top]}

    files = sorted((options.data / options.split / "images").iterdir())
    labels = [file.parents[1] / "labels" / f"{file.stem}.txt" for file in files]
    truth = [entry(image, *box) for image, file in enumerate(labels) for box in read_boxes(file)]
    weights = options.out / "weights" / "last.pt"
    for size in options.sizes:
        for suppresses in (False, True):
            model = YOLO(weights)
            model.add_callback("on_predict_start", lambda _: torch.set_num_threads(1))
            found = []
            results = model.predict(
                files[0].parent,
                imgsz=size,
                conf=0.001,
                iou=0.5,
                nms=None if suppresses else False,
                batch=8,
                stream=True,
                verbose=False,
            )
            for result in results:
                image, boxes = files.index(files[0].parent / Path(result.path).name), result.boxes
                for label, box, sure in zip(
                    boxes.cls, boxes.xyxyn.tolist(), boxes.conf.tolist(), strict=True
                ):
                    found.append(entry(image, label, *box) | {"score": sure})
            map50, map50_95 = mean_precisions(truth, found, len(files))
            print(
                f"{size} px, suppression {suppresses}: mAP50 {map50:.3f}, mAP50-95 {map50_95:.3f}", flush=True
            )


def export(options: argparse.Namespace) -> None:
    from ultralytics import YOLO

    for size in options.sizes:
        exported = YOLO(options.out / "weights" / "last.pt").export(format="onnx", imgsz=size)
        shutil.move(exported, options.out / f"{size}.onnx")


def time_models(options: argparse.Namespace) -> None:
    """Times the graphs alone, turn about, so that all meet the same disturbances."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    runs = []
    for model in options.models:
        session = onnxruntime.InferenceSession(model, settings)
        port = session.get_inputs()[0]
        pixels = np.random.default_rng(0).random([1, *port.shape[1:]], np.float32)
        runs.append(
            (session, {port.name: (255 * pixels).astype(np.uint8) if "uint8" in port.type else pixels})
        )
    seconds: list[list[float]] = [[] for _ in runs]
    for _ in range(10):
        for (session, feed), taken in zip(runs, seconds, strict=True):
            for _ in range(20):
                start = time.process_time()
                session.run(None, feed)
                taken.append(time.process_time() - start)
    for model, taken in zip(options.models, seconds, strict=True):
        print(f"{model}: {1000 * np.median(taken):.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for job in (train, score, export):
        command = commands.add_parser(job.__name__)
        command.set_defaults(job=job)
        if job is not export:
            command.add_argument("data", type=Path)
        command.add_argument("out", type=Path)
        if job is train:
            command.add_argument("--size", type=int, default=224)
            command.add_argument("--seconds", type=float, default=1800)
        else:
            command.add_argument("--sizes", type=int, nargs="+", default=[224])
        if job is score:
            command.add_argument("--split", default="valid")
    command = commands.add_parser("time")
    command.set_defaults(job=time_models)
    command.add_argument("models", type=Path, nargs="+")
    options = parser.parse_args()
    options.job(options)


if __name__ == "__main__":
    main()
