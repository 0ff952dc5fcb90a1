"""pyqtgraph, imported in a third of the time. The rest of the window takes it from here.

Left to itself it takes over a quarter of the launch. This leans on how it is laid out, so
pyproject.toml bounds its version.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

# Widgets that we never use, which would bring in its parameter trees, processes and image viewer.
_UNUSED = (
    "imageview", "widgets.ColorMapWidget", "widgets.DataFilterWidget", "widgets.ScatterPlotWidget",
    "widgets.RemoteGraphicsView", "widgets.RawImageWidget", "widgets.HistogramLUTWidget",
    "widgets.TreeWidget", "widgets.DataTreeWidget", "widgets.DiffTreeWidget", "widgets.TableWidget",
    "graphicsItems.HistogramLUTItem", "graphicsItems.PColorMeshItem", "graphicsItems.ROI",
    "graphicsItems.DateAxisItem", "graphicsItems.ColorBarItem",
)  # fmt: skip


def _leave_out(path: str) -> None:
    name = f"pyqtgraph.{path}"
    vars(sys.modules.setdefault(name, ModuleType(name))).setdefault(path.rpartition(".")[2], None)


@contextmanager
def _sharing(module: ModuleType) -> Iterator[None]:
    """PySide builds each class on first use, but pyqtgraph copies all that `dir` lists into a
    module of its own. So it is given PySide's module as its own, with nothing to copy."""
    sys.modules.setdefault(module.__name__.replace("PySide6", "pyqtgraph.Qt"), module)
    listing, vars(module)["__dir__"] = module.__dir__, list
    yield
    vars(module)["__dir__"] = listing


for _path in _UNUSED:
    _leave_out(_path)
with _sharing(QtCore), _sharing(QtGui), _sharing(QtWidgets):
    import pyqtgraph as pg
    from pyqtgraph.Qt.internals import PrimitiveArray

__all__ = ["PrimitiveArray", "pg"]
