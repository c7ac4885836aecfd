"""A hall of simulated students against a room in another process, over loopback."""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time

import psutil
from tornado.websocket import websocket_connect

from benchmarks.measure import report
from teachkit.classroom.relay import room_for_sockets

HOST = """
import sys
from teachkit.classroom import Classroom
from teachkit.models import MinorityGame
with Classroom(MinorityGame(participants=51), sys.argv[1], host="127.0.0.1", port=0, deadline="off") as room:
    print(flush=True)
    input()
    room.login()
    room.go()
    print(room.url, flush=True)
    sys.stdin.read()
"""


async def play(url, students, rounds, weigh):
    """For each round, the seconds from the last choice until the last phone has the result; then the host's memory."""

    async def ask(socket, **message):
        await socket.write_message(json.dumps(message))
        return await hear(socket)

    async def hear(socket):
        while (text := await socket.read_message()) == "{}":
            await socket.write_message("{}")
        return text

    sockets = []
    for number in range(students):
        sockets.append(await websocket_connect(url.replace("http", "ws") + "/socket"))
        await ask(sockets[-1], type="hello", secret=f"{number:032}")
        await ask(sockets[-1], type="join", name=f"Simulated {number}")
    delays = []
    for number in range(1, rounds + 1):
        choice = {"type": "choose", "game": 1, "round": number}
        await asyncio.gather(*(ask(socket, **choice, side=seat % 2) for seat, socket in enumerate(sockets[1:])))
        began = time.perf_counter()
        results = await asyncio.gather(ask(sockets[0], **choice, side=0), *map(hear, sockets[1:]))
        delays.append(time.perf_counter() - began)
        assert {json.loads(result)["shared"]["round"] for result in results} == {number + 1}
    memory = weigh()
    for socket in sockets:
        socket.close()
    return delays, memory


def hall(students, rounds):
    room_for_sockets(students)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, "-c", HOST, folder], **pipes) as host,
    ):
        host.stdout.readline()
        weigh = psutil.Process(host.pid).memory_info
        before = weigh().rss
        print(file=host.stdin, flush=True)
        playing = play(host.stdout.readline().strip(), students, rounds, weigh)
        delays, memory = asyncio.run(asyncio.wait_for(playing, 300))
    return 1000 * statistics.median(delays), 1000 * max(delays), (memory.rss - before) / 1e6


def main():
    median, worst, added = hall(500, 30)
    report("500 students all have the result, median of 30 rounds", median, "ms", at_most=100)
    report("500 students all have the result, worst round", worst, "ms", at_most=300)
    report("500 students add", added, "MB", at_most=50)
    median, worst, added = hall(2000, 10)
    report("2,000 students, median of 10 rounds", median, "ms", detail=f"worst {worst:.0f} ms, {added:.0f} MB")
