import hashlib
import math
import socket

import pytest
from pymavlink.quaternion import QuaternionBase
from pytest import approx
from scripted_peer import ARM, GUIDED, HOLD, LAND, Peer, free_port, mav

both = pytest.mark.parametrize("firmware", ["ardupilot", "px4"])
BAD_LINK = {"loss": 0.2, "reordering": 0.2, "garbage": 0.2}
VELOCITY = "SET_POSITION_TARGET_LOCAL_NED"


def commands(peer, command):
    return peer.got("COMMAND_LONG", command=command)


def fly_out_and_land(peer, pilot):
    """Returns how far the peer went north and east."""
    north, east, _ = peer.position
    seen = pilot("launch", 2)
    assert seen["airborne"] and peer.height > 1.7 and peer.mode == GUIDED[peer.firmware]
    assert pilot("move", 2, 0, 0, 1.5)["control"] == "ours"
    pilot("land")
    while pilot("wait", 0.5)["airborne"]:
        assert peer.mode == LAND[peer.firmware]
    assert pilot("wait", 0.1)["control"] == "ours"
    assert peer.height == approx(0, abs=0.3)
    assert all(order.param1 == 1 and order.param2 == 0 for order in commands(peer, ARM))
    return peer.position[0] - north, peer.position[1] - east


@both
@pytest.mark.parametrize(("heading", "north", "east"), [(0, 3, 0), (90, 0, 3), (180, -3, 0), (-90, 0, -3)])
def test_forward_is_along_the_nose_on_a_bad_link(link, firmware, heading, north, east):
    peer, pilot = link(firmware, heading=math.radians(heading), seed=heading, **BAD_LINK)
    assert fly_out_and_land(peer, pilot) == approx((north, east), abs=0.3)
    assert pilot("wait", 1)["position"] == approx([east, north, 0], abs=0.3)
    assert math.cos(peer.heading - math.radians(heading)) > 0.9999


@both
def test_left_and_up(link, firmware):
    peer, pilot = link(firmware)
    pilot("launch", 2)
    pilot("move", 0, 1, 0.5, 1)
    assert peer.velocity == approx([0, -1, -0.5], abs=1e-6)


@pytest.mark.parametrize("kind", ["udpout", "tcp", "serial"])
def test_other_transports(link, kind):
    assert fly_out_and_land(*link(link=kind, garbage=0.2)) == approx((3, 0), abs=0.5)


def test_in_real_time(link):
    north, east = fly_out_and_land(*link("px4", link="serial", real_time=True))
    assert north > 1 and east == approx(0, abs=0.01)


def test_an_old_autopilot_is_answered_in_mavlink_1(link):
    peer, pilot = link(mavlink1=True)
    assert fly_out_and_land(peer, pilot) == approx((3, 0), abs=0.3)
    assert {order.get_msgbuf()[0] for order in peer.got("COMMAND_LONG")} == {0xFE}


@pytest.mark.parametrize(
    "saved", ["two words\n", "\ufeff two words \r\n\r\n", hashlib.sha256(b"two words").hexdigest().upper()]
)
def test_signing(link, tmp_path, saved):
    (tmp_path / "key.txt").write_bytes(saved.encode())
    peer, pilot = link(
        key=hashlib.sha256(b"two words").digest(), query=f"?key={tmp_path}/key.txt", **BAD_LINK
    )
    assert fly_out_and_land(peer, pilot) == approx((3, 0), abs=0.3)
    assert peer.codec.signing.goodsig_count > 50 and peer.codec.signing.reject_count == 0


@pytest.mark.parametrize("key", [None, bytes(range(32))])
def test_with_a_key_only_a_vehicle_that_shares_it_is_heard(link, tmp_path, key):
    (tmp_path / "key.txt").write_text("ours")
    _, pilot = link(key=key, query=f"?key={tmp_path}/key.txt")
    assert "signed with another key" in pilot.connected["error"]


def test_a_vehicle_that_wants_a_key_is_named(link):
    _, pilot = link(key=bytes(range(32)), periods={32: 0.05, 30: 0.05})
    assert "add ?key=FILE" in pilot.attempt("launch", 2)["error"]


@both
@pytest.mark.parametrize("command", [ARM, mav.MAV_CMD_DO_SET_MODE])
def test_a_refusal_gives_the_autopilots_reason(link, firmware, command):
    peer, pilot = link(firmware, refusals={command: "Compass not calibrated"})
    error = pilot.attempt("launch", 2)["error"]
    assert "refused to" in error and "Compass not calibrated" in error
    assert len(commands(peer, command)) == 3 and not peer.armed


@both
def test_a_failing_check_stops_the_launch_before_any_mode_change(link, firmware):
    peer, pilot = link(firmware, failing_check="PreArm: GPS 1: Bad fix")
    assert "pre-flight checks: PreArm: GPS 1: Bad fix" in pilot.attempt("launch", 2)["error"]
    assert peer.mode == HOLD[firmware] and not commands(peer, ARM)


def test_a_px4_that_keeps_its_reason_for_the_refusal_is_asked_to_arm(link):
    peer, pilot = link("px4", failing_check="No mission", refusals={ARM: "Arming denied! No mission"})
    carry_out = peer.carry_out
    peer.carry_out = lambda order: 3 if order.command == mav.MAV_CMD_RUN_PREARM_CHECKS else carry_out(order)
    assert "Arming denied! No mission" in pilot.attempt("launch", 2)["error"]


def test_an_autopilot_that_has_just_booted_is_given_time(link):
    peer, pilot = link(time=0.0, failing_check="PreArm: Need Position Estimate")
    peer.on_step = lambda: peer.time > 20 and setattr(peer, "failing_check", None)
    assert pilot("launch", 1)["airborne"] and commands(peer, ARM)[0].time > 20


def test_a_vehicle_outside_the_simulation_is_not_armed_as_part_of_it(link):
    peer, pilot = link(clock_error=30)
    assert "not the one that the simulation serves" in pilot.attempt("launch", 2)["error"]
    assert peer.mode == HOLD["ardupilot"] and not peer.armed


def test_a_failed_take_off_does_not_leave_the_vehicle_armed(link):
    peer, pilot = link(refusals={mav.MAV_CMD_NAV_TAKEOFF: "Motor interlock"})
    assert "refused to take off (failed): Motor interlock" in pilot.attempt("launch", 2)["error"]
    assert peer.mode == LAND["ardupilot"] and not peer.armed


def test_retries_are_bounded(link):
    peer, pilot = link()
    pilot("wait", 2)
    peer.obey = lambda message: None
    assert "did not answer 12 requests" in pilot.attempt("launch", 2)["error"]
    assert [order.confirmation for order in commands(peer, mav.MAV_CMD_DO_SET_MODE)] == list(range(12))


def test_a_refused_landing_is_reported_and_the_vehicle_can_still_be_held(link):
    peer, pilot = link(refusals={mav.MAV_CMD_NAV_LAND: "Mode change to LAND failed"})
    pilot("launch", 2)
    assert "refused to land (failed): Mode change to LAND failed" in pilot.attempt("land")["error"]
    pilot("move", 0, 0, 0, 1)
    assert peer.got(VELOCITY)[-1].time > peer.time - 0.1 and peer.armed


def test_other_systems_are_not_mistaken_for_the_vehicle(link):
    station, gimbal, rover = Peer.speaker(255, 190), Peer.speaker(7, 154), Peer.speaker(2, 1)
    peer, pilot = link(refusals={ARM: "Not yet"})
    with socket.socket(type=socket.SOCK_DGRAM) as other:

        def chatter():
            for codec, kind, autopilot in [(station, 6, 8), (gimbal, 26, 3), (rover, 10, 3)]:
                for message in [
                    codec.heartbeat_encode(kind, autopilot, 129, 99, 4),
                    codec.local_position_ned_encode(10**7, 500, 500, -500, 0, 0, 0),
                    codec.command_ack_encode(ARM, 0),
                ]:
                    other.sendto(message.pack(codec), peer.line.address)
            peer.send(peer.codec.command_ack_encode(ARM, 0, 0, 0, 255, 190))  # Meant for the station.

        peer.on_step = lambda: round(peer.time * 100) % 10 == 5 and chatter()
        assert "refused to arm" in pilot.attempt("launch", 2)["error"]
        peer.refusals = {}
        assert fly_out_and_land(peer, pilot) == approx((3, 0), abs=0.3)
        assert pilot("wait", 0.1)["position"] == approx([0, 3, 0], abs=0.3)
        with pytest.raises(BlockingIOError):
            other.recv(100, socket.MSG_DONTWAIT)


@pytest.mark.parametrize("query", ["", "?system=7"])
def test_of_two_vehicles_one_must_be_named(link, query):
    peer, pilot = link(query=query)
    twin = Peer.speaker(8, 1)
    peer.on_step = lambda: peer.send(twin.heartbeat_encode(2, 3, 1, 0, 3), twin)
    seen = pilot.attempt("launch", 1)
    assert peer.armed == bool(query)
    assert query or "systems 7, 8" in seen["error"]


def test_a_link_without_the_vehicle_says_what_was_heard(link):
    _, pilot = link(query="?system=3")
    assert "after 10 s: heard only system 7" in pilot.connected["error"]


@both
def test_it_lets_go_for_good_when_the_pilot_changes_mode(link, firmware):
    peer, pilot = link(firmware)
    pilot("launch", 2)
    peer.mode = HOLD[firmware]
    assert pilot("move", 1, 0, 0, 0.2)["control"] == "pilot"
    peer.received.clear()
    peer.mode, peer.target_time = GUIDED[firmware], math.inf
    pilot("move", 1, 0, 0, 2)
    assert pilot("land")["control"] == "pilot"
    assert "took over" in pilot.attempt("launch", 2)["error"]
    pilot.quit()
    assert not peer.got(VELOCITY) and not peer.got("COMMAND_LONG")


@both
def test_a_landing_never_overrides_a_mode_change_not_yet_heard_of(link, firmware):
    peer, pilot = link(firmware)
    pilot("launch", 2)
    peer.mode = HOLD[firmware]
    assert pilot("land")["control"] == "pilot"
    assert not commands(peer, mav.MAV_CMD_NAV_LAND)


def test_a_late_heartbeat_is_no_mode_change(link):
    peer, pilot = link()
    pilot("launch", 2)
    peer.mode, peer.delay = HOLD["ardupilot"], 0.2
    peer.send(peer.report(mav.MAVLINK_MSG_ID_HEARTBEAT))
    peer.mode, peer.delay = GUIDED["ardupilot"], 0
    peer.send(peer.report(mav.MAVLINK_MSG_ID_HEARTBEAT))
    assert pilot("move", 0, 0, 0, 1)["control"] == "ours"


def test_a_lost_link_is_noticed_and_can_come_back(link):
    peer, pilot = link()
    pilot("launch", 2)
    peer.silent = True
    assert pilot("move", 0, 0, 0, 1.4)["control"] == "ours"
    seen = pilot("move", 0, 0, 0, 0.2)
    assert seen["control"] == "lost" and seen["age"] > 1.5
    assert "link was lost" in pilot.attempt("land")["error"] and not commands(peer, mav.MAV_CMD_NAV_LAND)
    peer.silent = False
    assert pilot("move", 0, 0, 0, 1.1)["control"] == "ours"


def test_a_restart_ends_our_control(link):
    peer, pilot = link()
    pilot("launch", 2)
    peer.clock_error = -500
    assert pilot("wait", 0.1)["control"] == "pilot"


@both
def test_a_command_expires_then_the_vehicle_is_held_then_left_to_its_failsafe(link, firmware):
    peer, pilot = link(firmware)
    pilot("launch", 2)
    stopped = pilot("move", 2, 0, 0, 0.5)["time"]
    pilot("wait", 6)
    assert max(target.time for target in peer.got(VELOCITY) if target.vx > 0) < stopped + 0.55
    assert peer.got(VELOCITY)[-1].time == approx(stopped + 3.5, abs=0.15) and peer.got(VELOCITY)[-1].vx == 0


def test_the_last_word_is_stop(link):
    peer, pilot = link()
    pilot("launch", 2)
    pilot("move", 2, 0, 0, 0.5)
    pilot.quit()
    peer.thread.join()
    assert peer.velocity == [0, 0, 0]


def test_a_cancelled_launch_never_arms(link):
    peer, pilot = link(real_time=True)
    assert "cancelled" in pilot.attempt("launch_and_cancel")["error"]
    assert not commands(peer, ARM) and peer.mode == HOLD["ardupilot"]


def test_a_flying_vehicle_is_taken_over_without_a_take_off(link):
    peer, pilot = link(armed=True, position=[5.0, 5.0, -8.0])
    assert pilot("launch", 2)["position"] == approx([0, 0, 8])
    assert not commands(peer, ARM) and not commands(peer, mav.MAV_CMD_NAV_TAKEOFF)


@both
def test_a_skill_may_lift_off_by_velocity(link, firmware):
    peer, pilot = link(firmware)
    assert not pilot("launch", 0)["airborne"] and peer.armed
    assert pilot("move", 0, 0, 1, 3)["position"][2] == approx(3, abs=0.5)


@pytest.mark.parametrize(
    ("firmware", "thrust"), [("ardupilot", 1.5 * 0.3 * math.cos(0.4)), ("px4", 1.5 * 0.4)]
)
def test_attitude_and_thrust(link, firmware, thrust):
    peer, pilot = link(firmware, pitch=-0.4)
    pilot("launch", 0)
    pilot("lean", 10, 20, 30, 1.5, 0.2)  # Right side down, nose down, facing 30 degrees north of east.
    target = peer.got("SET_ATTITUDE_TARGET")[-1]
    assert [math.degrees(angle) for angle in QuaternionBase(target.q).euler] == approx(
        [10, -20, 60], abs=1e-3
    )
    assert target.thrust == approx(thrust) and target.type_mask == 7


def test_thrust_is_never_sent_where_it_would_mean_a_climb_rate(link):
    peer, pilot = link()
    peer.parameters["GUID_OPTIONS"] = 1
    assert "set its parameter GUID_OPTIONS to 9" in pilot.attempt("launch", 0)["error"] and not peer.armed
    pilot("launch", 2)
    assert "GUID_OPTIONS" in pilot.attempt("lean", 0, 0, 0, 1, 0.1)["error"]
    assert "single motors" in pilot.attempt("motors")["error"]
    assert not peer.got("SET_ATTITUDE_TARGET")


@both
def test_shadow_sends_no_command(link, firmware):
    peer, pilot = link(firmware, shadow=True, armed=True, position=[0.0, 0.0, -5.0])
    seen = pilot("wait", 3)
    assert seen["airborne"] and seen["age"] < 0.05 and seen["range"] == approx(5.1)
    assert seen["range_forward"] == approx(0.33)
    assert "shadowed" in pilot.attempt("launch", 2)["error"]
    pilot("move", 1, 0, 0, 1)
    pilot("land")
    pilot.quit()
    assert {message.get_type() for message in peer.received} == {
        "HEARTBEAT",
        "TIMESYNC",
        "REQUEST_DATA_STREAM",
    }


def test_battery_range_and_text(link):
    peer, pilot = link(range_limit=3)
    seen = pilot("launch", 2)
    assert seen["battery"] == 0.8 and seen["range"] == approx(2, abs=0.25)
    peer.battery = -1
    seen = pilot("move", 0, 0, 2, 1)
    assert "battery" not in seen and seen["range"] == 1e9
    for text in ["climbing", "climbing", "x" * 49 + "é"]:
        pilot("announce", text)
    pilot("wait", 0.1)
    assert [text.text for text in peer.got("STATUSTEXT")] == ["climbing", "x" * 49]
    assert {(text.get_srcSystem(), text.get_srcComponent()) for text in peer.got("STATUSTEXT")} == {(7, 191)}
    assert not peer.heard_ground_station


def test_a_queue_on_the_link_shows_as_age(link):
    peer, pilot = link()
    assert pilot("wait", 3)["age"] < 0.04
    peer.delay = 0.6
    assert pilot("wait", 20)["age"] == approx(0.6, abs=0.05)


def test_slowed_streams_are_asked_for_again(link):
    peer, pilot = link()
    pilot("wait", 15)
    peer.periods = dict.fromkeys(peer.periods, 0.5)
    pilot("wait", 3)
    assert peer.periods[mav.MAVLINK_MSG_ID_ATTITUDE] == approx(0.02)


def test_fly_gives_up_when_there_is_no_vehicle(whimbrel):
    options = f"--vehicle udp://:{free_port()} --target 10,0 --arm --out run"
    assert "after 10 s: nothing came" in whimbrel.run("fly", "altitude", *options.split(), status=1).stderr
