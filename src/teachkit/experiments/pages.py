"""Notebooks as HTML pages that need no internet: their figures use one copy of plotly.js beside them."""

import copy
import json
import shutil
from html import escape
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

PLOTLY, FIGURE = "plotly.min.js", "application/vnd.plotly.v1+json"
DRAW = """for (const data of document.querySelectorAll("script.figure")) {
  const figure = JSON.parse(data.textContent);
  Plotly.newPlot(data.previousElementSibling, figure.data, figure.layout, { responsive: true, displaylogo: false });
}"""


def drop_widgets(notebook: Any) -> None:
    """Without its kernel a widget is a "model not found" error. Its text form, which stays, says to run the cell."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)


def copy_plotly(folder: Path) -> None:
    with as_file(files("plotly") / "package_data" / PLOTLY) as source:
        shutil.copyfile(source, folder / PLOTLY)


def page(title: str, body: str) -> str:
    from pygments.formatters import HtmlFormatter

    style = (files("teachkit.experiments") / "static" / "page.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title>'
        f"<style>{HtmlFormatter().get_style_defs('.highlight')}\n{style}</style></head><body>{body}</body></html>\n"
    )


def notebook_page(notebook: Any, title: str, above: str = "", plotly: str = PLOTLY) -> str:
    """`above` is HTML to put before the notebook, and `plotly` the way from this page to the script."""
    from nbconvert import HTMLExporter

    notebook = copy.deepcopy(notebook)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output):
        if FIGURE in output.data:
            data = json.dumps({part: output.data[FIGURE].get(part) for part in ("data", "layout")}).replace(
                "<", "\\u003c"
            )
            output.data = {"text/html": f'<div></div><script class="figure" type="application/json">{data}</script>'}
    exporter = HTMLExporter(
        template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True, exclude_anchor_links=True
    )
    body, _ = exporter.from_notebook_node(notebook)
    return page(title, f'{above}{body}<script src="{escape(plotly)}"></script><script>{DRAW}</script>')
