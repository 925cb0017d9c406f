import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from whimbrel import InputError, TakeoffEnv


@pytest.mark.filterwarnings("ignore:.*Box")
@pytest.mark.parametrize("recipe", ["takeoff", "takeoff-paper", "takeoff-motors"])
def test_gymnasiums_own_checker_passes(recipe):
    check_env(gymnasium.make("whimbrel/Takeoff-v0", recipe=recipe).unwrapped)


def test_the_studys_up_action_climbs_as_newton_says():
    env = TakeoffEnv("takeoff-paper", wind_m_s=0)
    start, _ = env.reset(seed=1)
    assert start.shape == (28,)
    for _ in range(10):
        seen, *_ = env.step(0)
    # The motors take some 40 ms to reach 1.3 g.
    assert seen[2] - start[2] == pytest.approx(0.5 * 0.3 * 9.81 * 0.96**2, abs=0.1)


def test_misuse_raises_instead_of_crashing():
    env = TakeoffEnv()
    with pytest.raises(InputError, match="not been started"):
        env.step(np.zeros(3))
    env.reset()
    for action in (np.zeros(2), np.full(3, np.nan)):
        with pytest.raises(InputError):
            env.step(action)
    with pytest.raises(InputError, match="iris"):
        TakeoffEnv(airframe="irs")
