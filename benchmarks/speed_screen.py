"""A virtual screen, whose frame buffer can be watched."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 1600, 900
EDITOR = str(Path(sys.executable).with_name("melodyeditor"))
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def screen(folder: Path) -> Iterator[None]:
    size = f"{WIDTH}x{HEIGHT}x24"
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", size, "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        display = f":{int(server.stdout.readline())}"
        os.environ.update(DISPLAY=display, QT_QPA_PLATFORM="xcb")
        with subprocess.Popen(["openbox"], **QUIET) as manager:
            time.sleep(1)
            try:
                yield
            finally:
                manager.terminate()
                server.terminate()


def pixels(folder: Path) -> np.ndarray:
    return np.memmap(folder / "Xvfb_screen0", np.uint32, "r")[-WIDTH * HEIGHT :]
