"""The two ways for phones to reach a room: a port of its own, or through Jupyter Server."""

import asyncio
import errno
import ipaddress
import json
import os
from collections.abc import Callable
from importlib.resources import files

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from teachkit.classroom import link
from teachkit.classroom.handlers import routes
from teachkit.classroom.relay import Event, Host, Order, Relay
from teachkit.classroom.screens import figures_script

JUPYTER = "jupyter"
USUAL_PORT = 8642


def addresses() -> list[str]:
    """This computer's addresses, read from its interfaces: the likeliest to be the room's Wi-Fi first."""
    from jupyter_client.localinterfaces import public_ips

    found = [ipaddress.ip_address(each) for each in public_ips()]
    usable = [str(each) for each in found if each.version == 4 and not (each.is_link_local or each.is_loopback)]
    # 172.… is most often a container's bridge, and 100.… a VPN.
    usable.sort(key=lambda address: (not address.startswith("192.168."), address.startswith(("172.", "100."))))
    return [*usable, "127.0.0.1"]


def on_a_hub() -> bool:
    return any(name in os.environ for name in ("JUPYTERHUB_SERVICE_PREFIX", "BINDER_SERVICE_HOST", "BINDER_REPO_URL"))


def student_page() -> str:
    def read(path: str) -> str:
        return files("teachkit").joinpath(*path.split("/")).read_text(encoding="utf-8")

    scripts = ["ui/static/shapes.js", "classroom/static/world.js", "classroom/static/page.js"]
    script = "\n".join([figures_script(), *map(read, scripts)])
    page = read("classroom/static/page.html").replace("<style>", "<style>" + read("classroom/static/page.css"))
    return page.replace("<script>", "<script>" + script)


class OwnPort:
    """The relay on a port of its own. `port` is tried first; any other will do unless the room `insists`."""

    base_url = "/"

    def __init__(self, host: str, port: int, insists: bool, code: str, hear: Callable[[Event], None]) -> None:
        try:
            sockets = bind_sockets(port, host, backlog=2048)
        except OSError as error:
            taken = error.errno == errno.EADDRINUSE
            if insists or not taken:
                advice = "Stop the program that has it, or give port=" if taken else f"Try host= one of {addresses()}"
                raise OSError(f"The room cannot open on {host}, port {port}: {error.strerror}. {advice}.") from None
            sockets = bind_sockets(0, host, backlog=2048)
        self.host, self.port = host, int(sockets[0].getsockname()[1])
        shown = addresses()[0] if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.origin = f"http://{shown}:{self.port}"
        self._relay, self._room = Relay(), Host(student_page(), hear)
        self._relay.open(code, self._room)
        self.capacity = self._relay.capacity
        self._server = HTTPServer(
            Application(routes("/", self._relay), log_function=lambda _: None),
            idle_connection_timeout=10, body_timeout=10, max_body_size=1024,
        )  # fmt: skip
        self._server.add_sockets(sockets)

    def obey(self, order: Order) -> None:
        self._relay.obey(self._room, order)

    def close(self) -> None:
        self._server.stop()
        self._relay.shut(self._room)


class ThroughJupyter:
    """The relay that the extension runs inside the Jupyter Server which started this kernel."""

    host, port, capacity = JUPYTER, 0, 10**6

    def __init__(self) -> None:
        if link.VARIABLE not in os.environ:
            raise OSError(
                "This Jupyter Server does not run teachkit's classroom extension. Install teachkit in the server's "
                "own environment and restart the server, or ask its admin; on your own computer, leave out host=."
            )
        self._way_in = json.loads(os.environ[link.VARIABLE])
        self.origin: str = self._way_in["origin"]
        self.base_url: str = self._way_in["base_url"]

    async def open(self, code: str, hear: Callable[[Event], None], lost: Callable[[], None]) -> None:
        try:
            async with asyncio.timeout(10):
                reader, self._writer = await asyncio.open_connection(
                    "127.0.0.1", self._way_in["port"], limit=link.LONGEST_LINE
                )
                self._writer.write(self._way_in["key"].encode())
                link.write(self._writer, [code, student_page()])
                await reader.readuntil()
        except (OSError, EOFError) as error:
            raise OSError(f"Jupyter Server's classroom extension does not answer ({error!r}).") from None

        async def listen() -> None:
            async for event in link.messages(reader):
                hear(event)
            lost()

        self._listening = asyncio.create_task(listen())

    def obey(self, order: Order) -> None:
        link.write(self._writer, order)

    def close(self) -> None:
        self._listening.cancel()
        self._writer.close()
