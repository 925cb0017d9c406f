import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import whimbrel

ROOT = Path(__file__).resolve().parents[2]
SIGHTED = sorted(set(whimbrel.skill_names()) - {"takeoff"})
WALL = """<sdf version="1.9"><world name="w">
<model name="ground"><static>true</static><link name="l">
<visual name="v"><geometry><plane><size>200 200</size></plane></geometry></visual>
<collision name="c"><geometry><plane><size>200 200</size></plane></geometry></collision></link></model>
<model name="wall"><static>true</static><pose>10.5 0 2 0 0 0</pose><link name="l">
<visual name="v"><geometry><box><size>1 20 4</size></box></geometry></visual>
<collision name="c"><geometry><box><size>1 20 4</size></box></geometry></collision></link></model>
</world></sdf>"""


@pytest.fixture
def route(tmp_path):
    (tmp_path / "wall.sdf").write_text(WALL)
    return {"world": str(tmp_path / "wall.sdf"), "start": (0, 0, 2), "target": (20, 0), "wind_m_s": 0}


def over_the_wall(seen):
    ahead_m, left_m = seen["state"][:2]
    low = seen["state"][9] < 6 and ahead_m > 15
    return [0, 0, 1, 0] if low else [min(ahead_m / 3, 1), left_m / 3, 0, 0]


def fly(env, policy):
    seen, _ = env.reset(seed=1)
    total = 0
    while True:
        seen, reward, ended, truncated, info = env.step(np.array(policy(seen), np.float32))
        total += reward
        if ended or truncated:
            return total, info


def test_a_world_gives_its_geometry_to_the_camera_and_to_rays(route):
    world = whimbrel.World(route["world"])
    view = world.render((0, 0, 2), size=(64, 48))
    assert view.rgb.shape == (48, 64, 3) and np.shares_memory(view.rgb, view.rgb)
    assert view.depth_m[24, 10:54] == pytest.approx(10, abs=1e-3) and view.depth_m[0, 0] == np.inf
    assert world.objects[view.objects[24, 32]][1] == "wall"
    assert world.cast((0, 0, 2), (3, 0, 0)).distance_m == pytest.approx(10)
    assert world.cast((0, 0, 2), (0, 0, 1)) is None
    assert world.nearest((9, 0, 3)).point_m == pytest.approx([10, 0, 3])
    with ThreadPoolExecutor(4) as threads:
        others = threads.map(lambda _: world.render((0, 0, 2), size=(64, 48)).rgb, range(4))
    assert all((other == view.rgb).all() for other in others)
    classes = whimbrel.Model("altitude").classify(view.rgb[::-1][::-1, ::2])
    assert sum(classes.values()) == pytest.approx(1) and "obstacle" in classes


@pytest.mark.filterwarnings("ignore:.*Box")
@pytest.mark.parametrize("skill", SIGHTED)
def test_gymnasiums_own_checker_passes(skill):
    check_env(gymnasium.make(f"whimbrel/{skill.capitalize()}-v0", image_size=(32, 24)).unwrapped)


def test_the_reward_is_progress_and_a_prize_or_its_loss(route):
    env = gymnasium.make("whimbrel/Altitude-v0", image_size=(16, 12), **route)
    total, info = fly(env, lambda _: [1, 0, 0, 0])
    assert total == pytest.approx(9.6 - 10, abs=0.5) and info == {"is_success": False}
    total, info = fly(env, over_the_wall)
    assert total == pytest.approx(19.4 + 10, abs=1) and info == {"is_success": True}


def test_a_vector_environment_starts_again_on_the_step_after_an_ending(route):
    envs = gymnasium.make_vec("whimbrel/Altitude-v0", 2, image_size=(16, 12), **route)
    assert isinstance(envs, whimbrel.FlightVectorEnv)
    first, _ = envs.reset(seed=0)
    kept = first["image"].copy()
    actions = np.array([[1, 0, 0, 0], [0, 0, 0, 0]])
    while not (ended := envs.step(actions)[2]).any():
        pass
    assert ended.tolist() == [True, False]
    seen, rewards, ended, *_ = envs.step(actions)
    assert seen in envs.observation_space and not ended.any() and rewards[0] == 0
    assert seen["state"][0, 0] == pytest.approx(20, abs=0.5) and (first["image"] == kept).all()


def test_take_offs_in_a_vector_end_and_start_again():
    envs = gymnasium.make_vec("whimbrel/Takeoff-v0", 20, wind_m_s=3)
    seen, _ = envs.reset(seed=0)
    model, held, restarting = whimbrel.Model("takeoff"), [], np.zeros(20, bool)
    for _ in range(1000):
        seen, rewards, ended, truncated, info = envs.step(np.reshape(model.act(seen), (20, -1)))
        assert not rewards[restarting].any() and not (ended | truncated)[restarting].any()
        restarting = ended | truncated
        held += info["is_success"][info["_is_success"]].tolist() if info else []
    assert len(held) > 20 and np.mean(held) > 0.9


def test_a_policy_is_evaluated_like_a_model(route, tmp_path):
    options = {"flights": 2, "image_size": (16, 12), **route}
    assert whimbrel.evaluate("altitude", lambda _: [1, 0, 0, 0], **options)["collisions"] == 2
    result = whimbrel.evaluate("altitude", over_the_wall, out=tmp_path, **options)
    assert result["success_rate"] == 1 and "100.0%" in (tmp_path / "report.html").read_text()
    with pytest.raises(whimbrel.InputError, match="exists already"):
        whimbrel.evaluate("altitude", over_the_wall, out=tmp_path, **options)


def test_a_take_off_policy_in_python_flies_as_its_model_does():
    by_policy = whimbrel.evaluate("takeoff", whimbrel.Model("takeoff").act, flights=4, seed=3)
    assert by_policy["drift_max_m"] == whimbrel.command("eval", "takeoff", flights=4, seed=3)["drift_max_m"]


def test_each_flight_gets_its_own_instance_of_a_class(route):
    class Timed:
        steps = 0

        def __call__(self, seen):
            self.steps += 1
            ahead_m, left_m = seen["state"][:2]
            return [0, 0, 1, 0] if self.steps < 20 else [min(ahead_m / 3, 1), left_m / 3, 0, 0]

    assert whimbrel.evaluate("altitude", Timed, flights=3, image_size=(16, 12), **route)["success_rate"] == 1


def test_mistakes_raise(route):
    with pytest.raises(ZeroDivisionError):
        whimbrel.evaluate("altitude", lambda _: 1 / 0, flights=1, **route)
    env = whimbrel.FlightEnv("altitude", **route)
    env.reset()
    for action in ([1, 0, 0], [np.nan] * 4):
        with pytest.raises(whimbrel.InputError):
            env.step(action)
    with pytest.raises(whimbrel.InputError, match="town"):
        whimbrel.World("twon")
    with pytest.raises(whimbrel.InputError):
        whimbrel.command("eval", "altitud")


@pytest.mark.parametrize(
    ("example", "options"),
    [
        ("takeoff_with_stable_baselines3.py", "--steps 2048 --flights 2"),
        ("altitude_with_pytorch.py", "--count 250 --epochs 1 --flights 1"),
    ],
)
def test_the_examples_train_fly_and_report(example, options, tmp_path):
    program = [sys.executable, ROOT / "examples" / example, *options.split(), "--out", tmp_path]
    done = subprocess.run(program, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "flights reached the target" in (tmp_path / "report.html").read_text()


def test_a_model_refuses_nan_and_a_file_that_is_cut_short(tmp_path):
    with pytest.raises(whimbrel.InputError, match="NaN"):
        whimbrel.Model("takeoff").act(np.full(1, np.nan, np.float32))
    with pytest.raises(whimbrel.InputError, match="threshold"):
        whimbrel.Model("avoid").detect(np.zeros((8, 8, 3), np.uint8), np.nan)
    (tmp_path / "cut.onnx").write_bytes((Path(__file__).parents[2] / "models/trail.onnx").read_bytes()[:9000])
    with pytest.raises(whimbrel.InputError, match="cut short"):
        whimbrel.Model(str(tmp_path / "cut.onnx"))
