"""A trained model, and its file: a NumPy archive of plain arrays, checked as it is read."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from melodyeditor.errors import UserError
from melodyeditor.formats.atomic import write_atomically
from melodyeditor.melody2vec.lexicon import Lexicon
from melodyeditor.melody2vec.phrase_map import PhraseMap
from melodyeditor.melody2vec.phrases import MOST_NOTES, Phrases
from melodyeditor.melody2vec.subwords import Subwords, Vectors
from melodyeditor.melody2vec.words import REST
from melodyeditor.paths import MODELS

MODEL_SUFFIX = ".npz"
BUNDLED = MODELS / f"melody2vec{MODEL_SUFFIX}"
VERSION = 1
MOST_BYTES = 2**30  # fifteen times the paper's model

# Each array's stored type and its axes. Axes with the same letter must be of one size.
_LAYOUT = {
    "phrases.pitches": ("u1", "NL"), "phrases.onsets": ("u2", "NL"), "phrases.sizes": ("u1", "N"),
    "phrases.lengths": ("u2", "N"), "phrases.songs": ("u4", "N"), "phrases.favour": ("f4", "N"),
    "subwords.keys": ("i8", "K"), "subwords.table": ("f2", "KD"), "subwords.centre": ("f4", "D"),
    "phrase_map.rows": ("u4", "A"), "phrase_map.points": ("f4", "AX"),
    "lexicon.text": ("u1", "T"), "lexicon.edges": ("i8", "E"), "lexicon.counts": ("u4", "W"),
    "lexicon.table": ("f2", "WD"),
}  # fmt: skip


def _member(name: str) -> str:
    """The file calls the phrase map "atlas"."""
    return name.replace("phrase_map", "atlas")


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    phrases: Phrases
    subwords: Subwords
    phrase_map: PhraseMap
    lexicon: Lexicon | None = None  # of a model trained the paper's way, or imported
    paper: bool = False

    @cached_property
    def vectors(self) -> Vectors:
        """Of the phrases: centred, and of unit length."""
        return self.embed(self.phrases.pitches, self.phrases.onsets, self.phrases.sizes)

    def embed(self, pitches: ArrayLike, onsets: ArrayLike, sizes: ArrayLike) -> Vectors:
        """The same for any normalised phrases, as padded rows with onsets in steps."""
        return self.subwords.direction(self.subwords.of_arrays(pitches, onsets, sizes))


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, Any] = {"version": np.array(VERSION), "paper": np.array(model.paper)}
    for name, (stored, _) in _LAYOUT.items():
        part, field = name.split(".")
        if (owner := getattr(model, part)) is not None:
            arrays[_member(name)] = getattr(owner, field).astype(f"<{stored}")
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    write_atomically(path, archive.getvalue())


def load_model(path: Path | None = None) -> Model:
    """The bundled model, unless `path` names another."""
    path = path or BUNDLED
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            return _read(archive, path.stem)
    except OSError as error:
        raise UserError(f"the model cannot be read: {error.strerror or 'it is damaged'}") from error
    except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise UserError("this is not a melody2vec model, or it is damaged") from error


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise UserError(f"the model is larger than the limit of {MOST_BYTES >> 30} GB")
    version = _array(archive, "version", "i8", 0)
    paper = bool(_array(archive, "paper", "?", 0))  # other archives have a version too
    if version > VERSION:
        raise UserError("the model is from a newer version of the editor; update to use it")
    has_lexicon = paper or "lexicon.text.npy" in archive.namelist()
    arrays, sizes = {}, {"X": 2}
    for member, (stored, axes) in _LAYOUT.items():
        if has_lexicon or not member.startswith("lexicon"):
            array = arrays[member] = _array(archive, _member(member), stored, len(axes))
            for axis, size in zip(axes, array.shape, strict=True):
                _require(size == sizes.setdefault(axis, size) > 0)
    model = Model(
        name,
        Phrases(**_part(arrays, "phrases", Phrases)),
        Subwords(**_part(arrays, "subwords", Subwords)),
        PhraseMap(**_part(arrays, "phrase_map", PhraseMap)),
        Lexicon(**_part(arrays, "lexicon", Lexicon)) if has_lexicon else None,
        paper,
    )
    _check(model)
    return model


def _array(archive: zipfile.ZipFile, name: str, stored: str, axes: int) -> NDArray[Any]:
    """Unlike np.load, never allocates on the word of a header, and has no way to unpickle."""
    member = archive.getinfo(f"{name}.npy")
    _require(member.compress_type == zipfile.ZIP_STORED)
    data = archive.read(member)
    header = io.BytesIO(data)
    np.lib.format.read_magic(header)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(header)
    _require(dtype == f"<{stored}" and len(shape) == axes and not by_column)
    array = np.frombuffer(data, dtype, offset=header.tell()).reshape(shape)
    if dtype == "<f2":  # by its exponent bits, as NumPy's half-precision arithmetic is slow
        _require((array.view("<u2") & 0x7FFF).max(initial=0) < 0x7C00)
    elif dtype.kind == "f":
        _require(np.isfinite(array).all())
    return array


def _part(arrays: Mapping[str, NDArray[Any]], part: str, kind: Any) -> dict[str, Any]:
    """The arguments for `kind`, with whole numbers widened so that arithmetic cannot wrap."""
    found = {field.name: arrays[f"{part}.{field.name}"] for field in fields(kind)}
    return {
        name: array.astype(np.int64) if array.dtype.kind == "u" and name != "text" else array
        for name, array in found.items()
    }


def _check(model: Model) -> None:
    phrases = model.phrases
    width = phrases.pitches.shape[1]
    _require(1 <= phrases.sizes.min() <= phrases.sizes.max() <= width <= MOST_NOTES)
    _require(phrases.pitches.max() < REST and not phrases.onsets[:, 0].any())
    rises = np.sign(np.diff(phrases.onsets))
    _require(np.array_equal(rises, np.arange(1, width) < phrases.sizes[:, None]))
    _require((phrases.lengths > phrases.onsets[:, -1]).all() and phrases.songs.all())
    _require(
        (np.diff(model.subwords.keys) > 0).all() and model.phrase_map.rows.max() < len(phrases)
    )
    if (lexicon := model.lexicon) is not None:
        edges, text = lexicon.edges, lexicon.text
        _require(len(edges) == len(lexicon) + 1 and edges[0] == 0 and edges[-1] == len(text))
        _require((np.diff(edges) > 0).all() and not (edges % 2).any())
        _require(text[::2].max() <= REST and text[edges[:-1]].max() < REST and text[1::2].all())


def _require(sound: object) -> None:
    if not sound:
        raise ValueError("the arrays do not make a model")
