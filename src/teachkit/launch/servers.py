"""Handing this process over to a server."""

import runpy
import sys


def become(module: str, *arguments: str) -> None:
    """As `python -m module arguments`, but in this process, so that Ctrl+C and signals reach the server itself."""
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__")
