"""Arrays, series, frames and graphs, to and from the protocol. A library is used only if the code has imported it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from .naming import class_path
from .project import load

if TYPE_CHECKING:
    from .encode import Encoder, Json

#: These are what the members alone would give.
_INFERRED = ("float64", "int64", "bool", "complex128", "str")
_COARSE = ("float32", "float16", "complex64")


def build(kind: str, rows: Any = (), dtype: Any = None, **keywords: Any) -> Any:
    if kind == "array":
        return load("numpy").array(rows, dtype=dtype, **keywords)
    if kind == "Series":
        return load("pandas").Series(rows, dtype=dtype, **keywords)
    if type(rows) is list and rows and type(rows[0]) is dict:
        rows = {column: [row.get(column) for row in rows] for column in {key: 0 for row in rows for key in row}}
    frame = load("pandas").DataFrame(rows, **keywords)
    return frame.astype(dtype) if dtype else frame


def write(encoder: Encoder, value: Any, library: str) -> Json:
    """None for an object that is none of these."""
    module = sys.modules[library]
    if library == "numpy" and isinstance(value, module.ndarray) and value.ndim:
        return _array(encoder, value)
    if library == "numpy" and isinstance(value, (module.generic, module.ndarray)) and value.dtype.kind not in "mM":
        plain = value.item()
        return encoder.value(float(plain) if isinstance(plain, module.generic) else plain)
    if library == "pandas" and type(value) in (module.Series, module.DataFrame):
        return _table(encoder, value.iloc[: encoder.most_rows], module)
    if library == "pandas" and isinstance(value, module.Index):
        return _index(encoder, value[: encoder.most_rows], module)
    if library == "networkx" and isinstance(value, module.Graph) and not encoder.wants_recipes:
        edges = {node: dict(near) for node, near in value.adjacency()}
        parts = [("<nodes>", dict(value.nodes(data=True))), ("<edges>", edges), ("graph", value.graph)]
        return {"class": f"networkx.{type(value).__name__}", "fields": encoder.pairs(parts)}
    if library == "scipy" and hasattr(value, "toarray"):
        encoder.spend(value.shape[0] * value.shape[-1])
        path, dense = f"scipy.sparse.{type(value).__name__}", _array(encoder, value.toarray())
        return {"class": path, "items": dense["items"], "recipe": ["f", path, [dense]]}
    return None


def _array(encoder: Encoder, array: Any) -> Json:
    array = array[(slice(encoder.most_rows),) * array.ndim]
    encoder.spend(array.size)
    name = array.dtype.name
    written = {
        "class": "array",
        "items": encoder.value((array.astype(str) if array.dtype.kind in "mM" else array).tolist()),
    }
    if name in _COARSE:
        written["fields"] = [["<coarse>", True]]
    has_shape = array.ndim == 1 or (array.size and name != "object")
    if class_path(type(array)) == "numpy.ndarray" and has_shape and array.dtype.kind not in "Vm":
        is_inferred = (name in _INFERRED and array.size) or name == "float64" or array.dtype.kind in "US"
        written["keywords"] = [] if is_inferred else [["dtype", name]]
    return written


def _cells(encoder: Encoder, values: Any, pandas: Any) -> list[Json]:
    def plain(cell: Any) -> Any:
        if cell is pandas.NaT or cell is pandas.NA:
            return None
        if type(cell) is pandas.Timestamp:
            return cell.to_pydatetime(warn=False)
        return cell.to_pytimedelta() if type(cell) is pandas.Timedelta else cell

    return encoder.standalone([plain(cell) for cell in values.tolist()])


def _dtype(encoder: Encoder, values: Any, pandas: Any) -> Json:
    """None if the cells alone give it."""
    dtype = values.dtype
    if str(dtype) == "category":
        keywords = [["ordered", True]] if dtype.ordered else []
        return _made("pandas.CategoricalDtype", [_cells(encoder, dtype.categories, pandas)], keywords)
    is_text = str(dtype) == "object" and not hasattr(pandas, "col") and all(type(cell) is str for cell in values)
    return None if len(values) and (str(dtype) in _INFERRED or is_text) else str(dtype)


def _made(path: str, args: list[Json], keywords: list[Json]) -> Json:
    keywords = [pair for pair in keywords if pair[1] is not None]
    return {"class": path, "recipe": ["f", path, args, keywords], "fields": [["<parts>", [args, keywords]]]}


def _index(encoder: Encoder, index: Any, pandas: Any) -> Json:
    cells = _cells(encoder, index, pandas)
    name = ["name", encoder.value(index.name)]
    if isinstance(index, pandas.MultiIndex):
        written = _made("pandas.MultiIndex.from_tuples", [cells], [["names", encoder.value(list(index.names))]])
    elif isinstance(index, pandas.DatetimeIndex) and index.freq is not None and len(index):
        unit = ["unit", index.unit] if hasattr(index, "unit") else ["unit", None]
        written = _made("pandas.date_range", cells[:1], [["periods", len(index)], ["freq", index.freqstr], unit, name])
    else:
        written = _made("pandas.Index", [cells], [["dtype", _dtype(encoder, index, pandas)], name])
    return {**written, "items": cells, "fields": [["<names>", encoder.value(list(index.names))]]}


def _labels(encoder: Encoder, index: Any, pandas: Any) -> tuple[Json, Json]:
    """As a constructor takes them, which is None for the usual ones, and as they are compared."""
    written = _index(encoder, index, pandas)
    is_list = written["recipe"][1] == "pandas.Index" and not written["recipe"][3]
    is_usual = index.names == [None] and written["items"] == list(range(len(index))) and index.dtype.kind in "iO"
    return None if is_usual else written["items"] if is_list else written, [written["items"], written["fields"][0][1]]


def _table(encoder: Encoder, table: Any, pandas: Any) -> Json:
    encoder.spend(table.size)
    index, labels = _labels(encoder, table.index, pandas)
    if table.ndim == 1:
        name, dtypes = encoder.value(table.name), [str(table.dtype)]
        keywords = [["index", index], ["name", name], ["dtype", _dtype(encoder, table, pandas)]]
        rows, about = _cells(encoder, table, pandas), name
    elif table.columns.is_unique:
        columns, about = _labels(encoder, table.columns, pandas)
        parts = [part for _, part in table.items()]
        dtypes = [str(part.dtype) for part in parts]
        cells = [_cells(encoder, part, pandas) for part in parts]
        rows = [{"d": [[key, own[at]] for key, own in zip(about[0], cells)]} for at in range(len(table))]
        special = [[key, dtype] for key, part in zip(about[0], parts) if (dtype := _dtype(encoder, part, pandas))]
        needs_columns = isinstance(columns, dict) or not rows
        listed = ["columns", (columns or about[0]) if needs_columns else None]
        keywords = [["index", index], listed, ["dtype", {"d": special} if special else None]]
    else:
        return None
    fields = [["<labels>", labels], ["<about>", about], ["<dtypes>", dtypes]]
    fields += [["<coarse>", True]] if any(dtype in _COARSE for dtype in dtypes) else []
    keywords = [pair for pair in keywords if pair[1] is not None]
    return {"class": type(table).__name__, "items": rows, "fields": fields, "keywords": keywords}
