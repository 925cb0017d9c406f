"""Just enough of an RTSP camera for one client: FFmpeg's H.264 test picture, interleaved over TCP."""

import collections
import contextlib
import select
import socket
import struct
import subprocess
import threading
import time

DESCRIPTION = "v=0\r\ns=camera\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
ENCODER = (
    "ffmpeg -nostdin -v error -re -f lavfi -i testsrc2=size=160x120:rate=30 -c:v libopenh264 -g 10 -f rtp"
)


class RtspCamera:
    def __init__(self):
        self.lag_s = 0.0
        self.stopping = False
        self.server = socket.create_server(("127.0.0.1", 0))
        self.server.settimeout(60)
        self.url = f"rtsp://127.0.0.1:{self.server.getsockname()[1]}/live"
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def close(self):
        self.stopping = True
        self.thread.join()
        self.server.close()

    def serve(self):
        with contextlib.suppress(OSError), self.server.accept()[0] as client:
            while self.answer(client) != "PLAY":
                pass
            self.play(client)

    @staticmethod
    def answer(client):
        request = b""
        while not request.endswith(b"\r\n\r\n"):
            if not (letter := client.recv(1)):
                raise ConnectionError
            request += letter
        first, *lines = request.decode().strip().split("\r\n")
        method, headers = first.split()[0], dict(line.split(": ", 1) for line in lines)
        reply = f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\nSession: 1\r\n"
        if method == "SETUP":
            reply += f"Transport: {headers['Transport']}\r\n"
        body = DESCRIPTION if method == "DESCRIBE" else ""
        client.sendall(f"{reply}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        return method

    def play(self, client):
        with socket.socket(type=socket.SOCK_DGRAM) as packets, contextlib.ExitStack() as stack:
            packets.bind(("127.0.0.1", 0))
            port = packets.getsockname()[1]
            command = [*ENCODER.split(), f"rtp://127.0.0.1:{port}?rtcpport={port}"]
            stack.callback(stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL)).kill)
            waiting = collections.deque()
            while not self.stopping:
                if select.select([packets], [], [], 0.01)[0]:
                    waiting.append((time.monotonic(), packets.recv(2048)))
                while waiting and waiting[0][0] + self.lag_s <= time.monotonic():
                    packet = waiting.popleft()[1]
                    if packet[1] & 0x7F == 96:
                        client.sendall(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
