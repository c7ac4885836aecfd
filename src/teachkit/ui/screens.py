"""The two widgets that draw in the browser. Their JavaScript and CSS are in `static`."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from teachkit.figures import theme

_pages_with_plotly: set[str] = set()


def static(*names: str) -> str:
    return "\n".join((files("teachkit.ui") / "static" / name).read_text(encoding="utf-8") for name in names)


class Stage(anywidget.AnyWidget):
    """Paints the world, if there is one, and tells the kernel which frame it has got to."""

    _esm = static("buffers.js", "shapes.js", "layers.js", "stage.js")
    _css = static("panel.css")
    frame: Any = traitlets.Dict({"number": 0}).tag(sync=True)

    def __init__(
        self, on_seen: Callable[[int], None], on_gone: Callable[[], None], on_click: Callable[..., None]
    ) -> None:
        super().__init__()
        self._on_seen, self._on_gone, self._on_click = on_seen, on_gone, on_click
        self.on_msg(self._hear)

    def download(self, name: str, content: bytes) -> None:
        self.send({"download": name}, [content])

    def _hear(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "seen" in message:
            self._on_seen(int(message["seen"]))
        elif "gone" in message:
            self._on_gone()
        elif "click" in message:
            self._on_click(*map(float, message["click"]))


class Plots(anywidget.AnyWidget):
    """All the plots of a panel. plotly.js comes once a page, as a message: widget state would keep a copy each."""

    _esm = static("buffers.js", "plots.js")
    charts: Any = traitlets.List().tag(sync=True)
    theme: Any = traitlets.Dict(theme.LAYOUT).tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(self._hear)

    def _hear(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        page = str(message.get("plotly_for"))
        if page not in _pages_with_plotly:
            _pages_with_plotly.add(page)
            self.send({"plotly": True}, [(files("plotly") / "package_data" / "plotly.min.js").read_bytes()])
