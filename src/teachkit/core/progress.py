"""A progress bar that appears once work has taken a while."""

import os
from typing import Any


def progress_bar(total: int, unit: str) -> Any:
    from tqdm.auto import tqdm  # in a notebook this loads ipywidgets, which importing a model must not

    return tqdm(total=total, unit=unit, delay=1.5, leave=False, disable=bool(os.environ.get("TEACHKIT_NO_PROGRESS")))
