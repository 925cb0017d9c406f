import math

import pytest

G = 9.80665
LAG_S, EXPONENT, HOVER_DRIVE = 0.06, 0.8, 0.55
COLUMNS = """time: ms
time_unit: ms
position: [x, y, z]
quaternion_wxyz: [qw, qx, qy, qz]
accelerometer: [ax, ay, az]
motors: [m1, m2, m3, m4]
motor_range: [1000, 2000]
"""


def bobbing_log(ned=False):
    """A level vehicle without drag that rises and falls, integrated here and not by the simulator."""
    rows = ["ms,x,y,z,qw,qx,qy,qz,ax,ay,az,m1,m2,m3,m4"]
    up = -1 if ned else 1
    speed, z, climb = 1.0, 10.0, 0.0
    for i in range(1500):
        drive = HOVER_DRIVE + 0.05 * math.cos(i / 7) + 0.04 * math.cos(i / 23) - 0.02 * climb
        force = 0.0
        for _ in range(10):
            speed += ((drive / HOVER_DRIVE) ** EXPONENT - speed) * (1 - math.exp(-0.001 / LAG_S))
            force += G * speed**2 / 10
        climb += 0.01 * (force - G)
        z += 0.01 * climb
        motors = ",".join([f"{1000 + 1000 * drive:.2f}"] * 4)
        rows.append(f"{10 * i},0,0,{up * z:.5f},1,0,0,0,0,0,{up * force:.5f},{motors}")
    return "\n".join(rows) + "\n"


@pytest.fixture
def identify(whimbrel, tmp_path):
    def run(log, columns=COLUMNS, refused=False):
        (tmp_path / "log.csv").write_bytes(log.encode())
        (tmp_path / "columns.yaml").write_text(columns)
        words = ["identify", "log.csv", "--columns", "columns.yaml", "--base", "x500", "--mass", 1.5]
        words += ["--out", "v.yaml", "--overwrite"]
        return whimbrel.refusal(*words) if refused else whimbrel.json(*words)

    return run


def test_known_parameters_are_recovered_and_the_rest_named(identify, whimbrel):
    result = identify(bobbing_log())
    fitted = result["parameters"]
    assert fitted["lag_up_s"] == pytest.approx(LAG_S, rel=0.05)
    assert fitted["lag_down_s"] == pytest.approx(LAG_S, rel=0.05)
    assert fitted["throttle.exponent"] == pytest.approx(EXPONENT, rel=0.03)
    assert result["thrust_over_weight"] == pytest.approx(HOVER_DRIVE ** (-2 * EXPONENT), rel=0.03)
    assert {"mass_kg", "rotor_drag_kg_per_rad", "throttle.battery_exponent"} <= set(result["undetermined"])
    assert result["test_accel_z_rmse"] < 0.05 * result["test_accel_z_std"]
    whimbrel.run("learn", "takeoff", "--airframe", "v.yaml", "--epochs", 1, "--flights", 1, "--out", "r")


def test_a_spreadsheets_file_and_north_east_down_give_the_same_fit(identify):
    clean = identify(bobbing_log())["parameters"]
    saved = "\ufeffFlight 3\n\n" + bobbing_log().upper().replace(",", " ; ").replace(".", ",") + ";;\n"
    assert identify(saved.replace("\n", "\r\n"))["parameters"] == clean
    assert identify(bobbing_log(ned=True), COLUMNS + "frames: ned")["parameters"] == pytest.approx(
        clean, rel=0.01
    )


def test_mistakes_are_named(identify):
    log = bobbing_log()
    assert "no column 'az'" in identify(log.replace("az", "acc_z"), refused=True)
    assert "log.csv:5: 'oops'" in identify(log.replace("\n30,0,", "\n30,oops,"), refused=True)
    assert "log.csv:5: 3.4e+38" in identify(log.replace("\n30,0,", "\n30,3.4e38,"), refused=True)
    assert "log.csv:5: time runs backwards" in identify(log.replace("\n30,", "\n3,"), refused=True)
    assert "accelerometer_unit" in identify(log, COLUMNS + "accelerometer_unit: g", refused=True)
    assert "time_unit" in identify(log, COLUMNS.replace("time_unit: ms", ""), refused=True)
    assert "motor_range" in identify(log, COLUMNS.replace("1000, 2000", "0, 1"), refused=True)


def test_real_flights_are_predicted(whimbrel, test_data):
    logs = sorted((test_data / "crazyflie-flights").glob("*.csv"))
    result = whimbrel.json("identify", *logs[::2], "--test", *logs[1::2], "--out", "v.yaml")
    assert result["test_accel_z_rmse"] <= 0.5 * result["test_accel_z_std"]
    position = result["test_position_rmse_m"]
    assert position["with_measured_attitude"] < position["at_constant_velocity"] / 2
    assert "v.yaml" in whimbrel.refusal("identify", *logs, "--out", "v.yaml")
