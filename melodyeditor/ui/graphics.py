"""pyqtgraph, imported in a fraction of the time. The rest of the window takes it from here.

Left to itself it takes over a quarter of the launch. To use another of its items or widgets, add
that to `USED`. All this leans on how it is laid out, so pyproject.toml bounds its version.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

# Of its many items and widgets: those that we use, and those that they import.
USED = {
    "GraphicsItem", "GraphicsObject", "GraphicsView", "GraphicsWidget", "ImageItem", "InfiniteLine",
    "ItemGroup", "ScatterPlotItem", "TextItem", "ViewBox",
}  # fmt: skip


class _Unused:
    """An importer that gives an empty module for each of the others."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        match name.split("."):
            case ["pyqtgraph", "graphicsItems" | "widgets" | "imageview", item] if item not in USED:
                return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        setattr(module, module.__name__.rpartition(".")[2], None)  # some are imported by name


@contextmanager
def _sharing(module: ModuleType) -> Iterator[None]:
    """PySide builds each class on first use, but pyqtgraph copies all that `dir` lists into a
    module of its own. So it is given PySide's module as its own, with nothing to copy."""
    sys.modules.setdefault(module.__name__.replace("PySide6", "pyqtgraph.Qt"), module)
    listing, vars(module)["__dir__"] = module.__dir__, list
    yield
    vars(module)["__dir__"] = listing


sys.meta_path.insert(0, _unused := _Unused())
with _sharing(QtCore), _sharing(QtGui), _sharing(QtWidgets):
    import pyqtgraph as pg
    from pyqtgraph.Qt.internals import PrimitiveArray
sys.meta_path.remove(_unused)

__all__ = ["PrimitiveArray", "pg"]
