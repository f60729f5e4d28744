"""Takes a table out of what holds it: .npy, .npz, a pickle, JSON, or a dict of other things."""

import ast
import io
import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from qtui.errors import QtuiError
from qtui.files.markdown import unfenced
from qtui.files.pickles import read_pickle
from qtui.text import MEGABYTE, decode

MAX_MEGABYTES = 128
_PICKLE = re.compile(rb"\x80|\([dl]p\d|[}\]]q|c[\w.]+\n\w+\n")
_TABLE_NAME = re.compile(r"q|q?table|q(values?|vals|matrix|sa)|actionvalues")
_POLICY_NAME = re.compile(r"(best|greedy|optimal)?policy|pi")
_NUMPY_WORDS = re.compile(r"np\.(?=True|False)|(?<=True)_|(?<=False)_|np\.\w+|array|, dtype=\w+")


def content_of(data: bytes) -> Any:
    """An array, a list or a dict; or text that is none of them."""
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _npy(data)
    if data.startswith(b"PK\x03\x04"):
        return _npz(data)
    if _PICKLE.match(data):
        return read_pickle(data)
    block, text = unfenced(decode(data))
    start = block.lstrip()[:1]
    if start not in ("{", "["):
        return text
    try:
        return json.loads(block, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        if isinstance(printed := literal(block), dict | list):
            return printed
        if start == "[":  # a printed array
            return text
        raise QtuiError(
            f"This JSON is cut short or damaged at line {error.lineno}, column {error.colno}."
        ) from error
    except QtuiError:
        raise
    except (RecursionError, ValueError) as error:
        raise QtuiError("This JSON is nested too deeply, or has too long a number.") from error


def literal(text: str) -> Any:
    """What Python printed as this text, with any NumPy values as plain ones. Else None."""
    if len(text) > MEGABYTE:
        return None
    try:
        return ast.literal_eval(_NUMPY_WORDS.sub("", text.strip()))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def unwrapped(value: Any) -> tuple[Any, Mapping[Any, Any], bool]:
    """The table, the dict that held it (if one did), and whether that calls it a policy."""
    holder, name = {}, None
    if isinstance(value := _unboxed(value), Mapping) and (name := _table_among(value)):
        holder, value = dict(value), _unboxed(value[name])
    return value, holder, bool(name and _POLICY_NAME.fullmatch(_bare(name)))


def quoted(names: Iterable[Any]) -> str:
    """The first few, for a message."""
    shown = [repr(name)[:40] for name in islice(names, 9)]
    return ", ".join(shown if len(shown) < 9 else [*shown[:8], "…"])


def _unboxed(value: Any) -> Any:
    """numpy.save puts a dict in an array of no axes."""
    return value.tolist() if isinstance(value, np.ndarray) and value.dtype == object else value


def _bare(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def _table_among(names: Iterable[Any]) -> str | None:
    """Values say more than a policy does, so they come first."""
    words = {name: _bare(name) for name in names if isinstance(name, str) and name[:1].isalpha()}
    for pattern in (_TABLE_NAME, _POLICY_NAME):
        found = [name for name, word in words.items() if pattern.fullmatch(word)]
        if found[1:]:
            raise QtuiError(f"This holds several tables: {quoted(found)}. Save one alone.")
        if found:
            return found[0]
    return None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise QtuiError(f"The key {key[:40]!r} is given twice.")
        found[key] = value
    return found


def _npy(data: bytes) -> Any:
    file, form = io.BytesIO(data), np.lib.format
    try:
        is_first = form.read_magic(file) == (1, 0)
        read_header = form.read_array_header_1_0 if is_first else form.read_array_header_2_0
        shape, is_fortran, dtype = read_header(file)
        if not dtype.hasobject:
            cells = np.frombuffer(data, dtype, int(np.prod(shape)), file.tell())
            return cells.reshape(shape, order="F" if is_fortran else "C")
    except Exception as error:
        raise QtuiError("This .npy is cut short or damaged.") from error
    return read_pickle(file.read())


def _npz(data: bytes) -> Any:
    """Only the table is unpacked."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {m.filename.removesuffix(".npy"): m for m in archive.infolist()}
            if not members or not all(m.filename.endswith(".npy") for m in members.values()):
                raise QtuiError("This is a workbook or an archive. Save the table as CSV or .npy.")
            name = _table_among(members)
            if not name and len(members) > 1:
                raise QtuiError(
                    f"This .npz holds {quoted(members)}, and does not say which is the table. "
                    "Call that one q: numpy.savez(file, q=table)."
                )
            member = members[name or next(iter(members))]
            if member.file_size > MAX_MEGABYTES * MEGABYTE:
                raise QtuiError(f"Unpacked, this is larger than the limit of {MAX_MEGABYTES} MB.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise QtuiError("This archive was not packed by NumPy. Save it with numpy.savez.")
            with archive.open(member) as file:
                array = _npy(file.read(member.file_size))
    except QtuiError:
        raise
    except Exception as error:
        raise QtuiError(
            "This archive is cut short or damaged. Save the table as CSV or .npy."
        ) from error
    return {name: array} if name else array
