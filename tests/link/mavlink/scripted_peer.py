"""A stand-in for ArduPilot or PX4, written on pymavlink, with the rules that their source has.

Its time passes either by itself or, for tests that must not depend on the machine's load, on request, through
the socket that `serve` also offers.
"""

import contextlib
import json
import math
import os
import random
import select
import socket
import threading
import time
import tty

from pymavlink.dialects.v20 import ardupilotmega as mav

STEP = 0.01
GUIDED = {"ardupilot": 4, "px4": 6 << 16}
LAND = {"ardupilot": 9, "px4": 4 << 16 | 6 << 24}
HOLD = {"ardupilot": 5, "px4": 3 << 16}
ARM = mav.MAV_CMD_COMPONENT_ARM_DISARM
STREAMS = {
    mav.MAVLINK_MSG_ID_HEARTBEAT: None,
    mav.MAVLINK_MSG_ID_LOCAL_POSITION_NED: mav.MAV_DATA_STREAM_POSITION,
    mav.MAVLINK_MSG_ID_ATTITUDE: mav.MAV_DATA_STREAM_EXTRA1,
    mav.MAVLINK_MSG_ID_DISTANCE_SENSOR: mav.MAV_DATA_STREAM_EXTRA3,
    mav.MAVLINK_MSG_ID_SYS_STATUS: mav.MAV_DATA_STREAM_EXTENDED_STATUS,
    mav.MAVLINK_MSG_ID_EXTENDED_SYS_STATE: None,
}


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Line:
    """The peer's end of the link. `url` is the other end."""

    def __init__(self, kind):
        self.kind, self.handle, self.address = kind, None, None
        self.resources = contextlib.ExitStack()
        if kind == "serial":
            self.handle, device = os.openpty()
            tty.setraw(device)
            os.set_blocking(self.handle, False)
            self.resources.callback(os.close, self.handle)
            self.resources.callback(os.close, device)
            self.url = f"serial://{os.ttyname(device)}:57600"
            return
        stream = kind == "tcp"
        self.socket = self.resources.enter_context(
            socket.socket(type=socket.SOCK_STREAM if stream else socket.SOCK_DGRAM)
        )
        self.socket.bind(("127.0.0.1", 0))
        port = free_port() if kind == "udp" else self.socket.getsockname()[1]
        self.url = f"{kind}://127.0.0.1:{port}"
        self.address = ("127.0.0.1", port) if kind == "udp" else None
        if stream:
            self.socket.listen()

    def read(self):
        def readable(source):
            return select.select([source], [], [], 0)[0]

        data = b""
        if self.kind == "tcp" and self.handle is None and readable(self.socket):
            connection = self.resources.enter_context(self.socket.accept()[0])
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.handle = connection.fileno()
        if self.handle is not None:
            with contextlib.suppress(OSError):
                return os.read(self.handle, 65536) if readable(self.handle) else b""
        while self.kind.startswith("udp") and readable(self.socket):
            datagram, self.address = self.socket.recvfrom(65536)
            data += datagram
        return data

    def write(self, data):
        with contextlib.suppress(OSError):
            if self.handle is not None:
                os.write(self.handle, data)
            elif self.address:
                self.socket.sendto(data, self.address)


class Peer:
    def __init__(self, firmware, link="udp", real_time=False, key=None, seed=1, **settings):
        self.firmware, self.line, self.random = firmware, Line(link), random.Random(seed)
        self.codec = self.speaker(7, 1, key)
        self.codec.robust_parsing = True
        self.loss = self.reordering = self.garbage = self.delay = self.heading = self.clock_error = 0.0
        self.time = 500.0
        self.position, self.velocity = [30.0, -20.0, 0.0], [0.0, 0.0, 0.0]  # North, east, down.
        self.mode, self.armed, self.battery, self.range_limit = HOLD[firmware], False, 80, 12.0
        self.mavlink1 = self.silent = self.deaf = self.heard_ground_station = False
        self.failing_check = None
        self.refusals = {}  # The reason, by command.
        self.parameters = {
            "MOT_THST_HOVER": 0.3,
            "MPC_THR_HOVER": 0.4,
            "GUID_OPTIONS": 8,
            "ATC_ANGLE_BOOST": 1,
        }
        self.on_step = lambda: None
        self.pitch, self.take_off_to, self.target, self.target_time = 0.0, None, None, -9.0
        self.periods, self.due, self.in_flight, self.received = {}, {}, [], []
        for name, value in settings.items():
            assert hasattr(self, name), name
            setattr(self, name, value)
        self.clock = None if real_time else socket.create_server(("127.0.0.1", 0))
        self.stopping = False
        self.thread = threading.Thread(target=self.run_freely if real_time else self.run_on_request)
        self.thread.start()

    @staticmethod
    def speaker(system, component, key=None):
        codec = mav.MAVLink(None, system, component)
        if key:
            codec.signing.secret_key, codec.signing.sign_outgoing = key, True
            codec.signing.timestamp = int((time.time() - 1420070400) * 1e5)
        return codec

    def close(self):
        self.stopping = True
        self.thread.join()
        self.line.resources.close()
        if self.clock:
            self.clock.close()

    def run_freely(self):
        start = time.monotonic() - self.time
        while not self.stopping:
            while self.time < time.monotonic() - start:
                self.step()
            time.sleep(STEP)

    def run_on_request(self):
        while not select.select([self.clock], [], [], 0.05)[0]:
            if self.stopping:
                return
        with self.clock.accept()[0] as client, client.makefile() as requests:
            for request in requests:
                while self.time < json.loads(request).get("until_s", 0) - 1e-6:
                    self.step()
                north, east, down = self.position
                reply = {
                    "format": 1,
                    "time_s": self.time,
                    "pose": [east, north, -down, 1, 0, 0, 0],
                    "velocity": [0] * 3,
                }
                client.sendall(json.dumps(reply).encode() + b"\n")
            self.step()

    def got(self, kind, **fields):
        def matches(message):
            return message.get_type() == kind and all(
                getattr(message, name) == value for name, value in fields.items()
            )

        return [message for message in self.received if matches(message)]

    @property
    def height(self):
        return -self.position[2]

    def step(self):
        self.time += STEP
        for message in self.codec.parse_buffer(self.line.read()) or []:
            if message.get_type() != "BAD_DATA" and not self.deaf and self.random.random() >= self.loss:
                message.time = self.time
                self.received.append(message)
                self.obey(message)
        self.move()
        self.on_step()
        for message_id, period in {mav.MAVLINK_MSG_ID_HEARTBEAT: 1, **self.periods}.items():
            if self.time >= self.due.get(message_id, 0) - 1e-6:
                self.due[message_id] = self.time + period
                self.send(self.report(message_id))
        for arrival, data in self.in_flight:
            if arrival <= self.time:
                self.line.write(data)
        self.in_flight = [packet for packet in self.in_flight if packet[0] > self.time]

    def send(self, message, codec=None):
        codec = codec or self.codec
        data = bytes(message.pack(codec, force_mavlink1=self.mavlink1))
        codec.seq = (codec.seq + 1) % 256
        if self.silent or self.random.random() < self.loss:
            return
        if self.random.random() < self.garbage:
            data = self.random.choice([b"\xfd", b"\xfe", data[:11]]) + self.random.randbytes(9) + data
        late = self.random.uniform(0.02, 0.15) if self.random.random() < self.reordering else 0
        self.in_flight.append((self.time + self.delay + late, data))

    def say(self, text):
        if self.firmware == "ardupilot" or self.heard_ground_station:
            self.send(self.codec.statustext_encode(mav.MAV_SEVERITY_CRITICAL, text.encode()))

    def report(self, message_id):
        codec, stamp = self.codec, round((self.time + self.clock_error) * 1e3)
        match message_id:
            case mav.MAVLINK_MSG_ID_HEARTBEAT:
                autopilot = (
                    mav.MAV_AUTOPILOT_PX4 if self.firmware == "px4" else mav.MAV_AUTOPILOT_ARDUPILOTMEGA
                )
                return codec.heartbeat_encode(
                    mav.MAV_TYPE_QUADROTOR, autopilot, 1 + 128 * self.armed, self.mode, 3
                )
            case mav.MAVLINK_MSG_ID_LOCAL_POSITION_NED:
                return codec.local_position_ned_encode(stamp, *self.position, *self.velocity)
            case mav.MAVLINK_MSG_ID_ATTITUDE:
                return codec.attitude_encode(stamp, 0, self.pitch, self.heading, 0, 0, 0)
            case mav.MAVLINK_MSG_ID_DISTANCE_SENSOR:
                self.send(
                    codec.distance_sensor_encode(stamp, 5, 4000, 33, 0, 1, mav.MAV_SENSOR_ROTATION_NONE, 0)
                )
                centimetres = round(100 * (self.height + 0.1)) if self.height < self.range_limit else 0
                limit, down = round(100 * self.range_limit), mav.MAV_SENSOR_ROTATION_PITCH_270
                return codec.distance_sensor_encode(stamp, 5, limit, centimetres, 0, 0, down, 0)
            case mav.MAVLINK_MSG_ID_SYS_STATUS:
                check = mav.MAV_SYS_STATUS_PREARM_CHECK
                health = 0 if self.failing_check else check
                return codec.sys_status_encode(check, check, health, 0, 12000, 0, self.battery, *[0] * 6)
            case mav.MAVLINK_MSG_ID_EXTENDED_SYS_STATE:
                return codec.extended_sys_state_encode(0, 2 if self.height > 0 else 1)

    def obey(self, message):
        if getattr(message, "target_system", 7) != 7:
            return
        match message.get_type():
            case "HEARTBEAT":
                self.heard_ground_station |= message.type == mav.MAV_TYPE_GCS
            case "TIMESYNC":
                self.send(
                    self.codec.timesync_encode(round((self.time + self.clock_error) * 1e9), message.ts1)
                )
            case "PARAM_REQUEST_READ" if message.param_id in self.parameters:
                value = self.parameters[message.param_id]
                self.send(self.codec.param_value_encode(message.param_id.encode(), value, 9, 4, 0))
            case "REQUEST_DATA_STREAM":
                for message_id, group in STREAMS.items():
                    if group == message.req_stream_id:
                        self.periods[message_id] = 1 / message.req_message_rate
            case "SET_POSITION_TARGET_LOCAL_NED":
                assert message.coordinate_frame == mav.MAV_FRAME_LOCAL_NED and message.type_mask & 0x3F == 7
                self.target, self.target_time, self.take_off_to = message, self.time, None
            case "COMMAND_LONG":
                result = self.carry_out(message)
                self.send(self.codec.command_ack_encode(message.command, result))

    def carry_out(self, order):
        if order.command in self.refusals:
            self.say(self.refusals[order.command])
            return mav.MAV_RESULT_FAILED
        match order.command:
            case mav.MAV_CMD_SET_MESSAGE_INTERVAL if not self.mavlink1 and order.param1 in STREAMS:
                self.periods[int(order.param1)] = order.param2 * 1e-6
            case mav.MAV_CMD_REQUEST_MESSAGE if not self.mavlink1:
                self.send(self.report(int(order.param1)))
            case mav.MAV_CMD_RUN_PREARM_CHECKS if self.failing_check:
                self.say(self.failing_check)
            case mav.MAV_CMD_DO_SET_MODE:
                if self.firmware == "px4" and self.time > self.target_time + 0.5:
                    return mav.MAV_RESULT_TEMPORARILY_REJECTED
                self.mode = int(order.param2) << (16 if self.firmware == "px4" else 0)
            case mav.MAV_CMD_COMPONENT_ARM_DISARM:
                self.armed = order.param1 == 1
            case mav.MAV_CMD_NAV_TAKEOFF:
                if not self.armed or self.height > 0 or self.mode != GUIDED["ardupilot"]:
                    return mav.MAV_RESULT_FAILED
                self.take_off_to, self.target = order.param7, None
            case mav.MAV_CMD_NAV_LAND:
                self.mode = LAND[self.firmware]
            case _:
                return mav.MAV_RESULT_UNSUPPORTED
        return mav.MAV_RESULT_ACCEPTED

    def move(self):
        px4, guided = self.firmware == "px4", self.mode == GUIDED[self.firmware]
        self.velocity = [0.0, 0.0, 0.0]
        if self.mode == LAND[self.firmware]:
            self.velocity[2] = 1.5
            self.armed &= self.height > 0
        elif guided and self.armed and self.take_off_to:
            self.velocity[2] = -2.0 if self.height < self.take_off_to else 0.0
        elif guided and self.armed and self.target and self.time < self.target_time + (1 if px4 else 3):
            if px4 or self.height > 0:
                self.velocity = [self.target.vx, self.target.vy, self.target.vz]
                self.heading = math.remainder(self.target.yaw, math.tau)
        elif guided and px4 and self.height > 0:
            self.mode = LAND["px4"]  # The failsafe for lost set-points.
        self.position = [p + v * STEP for p, v in zip(self.position, self.velocity, strict=True)]
        self.position[2] = min(self.position[2], 0.0)
