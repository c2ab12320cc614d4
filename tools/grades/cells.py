"""Read a notebook, whatever saved it, as a plain list of cells."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat


class NotANotebook(ValueError):
    pass


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    label: str = ""  # nbgrader's grade_id
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        if self.kind != "markdown":
            return []
        return re.findall(r"^#+ +(.*\S)", self.source, flags=re.MULTILINE)

    def reads_as(self, other: "Cell") -> bool:
        return self.source.split() == other.source.split()


def read_cells(path: Path) -> list[Cell]:
    """Nothing is validated: a wrong cell id or kernel name should cost no marks."""
    try:
        notebook = _json(path.read_bytes())
        if "worksheets" in notebook:  # formats before version 4
            notebook = nbformat.reads(json.dumps(notebook), as_version=4)  # type: ignore[no-untyped-call]
        return [_cell(cell) for cell in notebook["cells"]]
    except Exception as error:  # JSON of the wrong shape can raise almost anything
        raise NotANotebook(path) from error


def _json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except UnicodeDecodeError:  # a text editor on Windows may save in its own encoding
        return json.loads(content.decode("cp1252", errors="replace"))


def _cell(stored: dict[str, Any]) -> Cell:
    metadata = _mapping(stored.get("metadata"))
    source = "".join(stored.get("source") or "").replace("\r\n", "\n")
    kind = stored.get("cell_type")
    return Cell(
        kind=kind if kind in ("code", "markdown") else "raw",
        source=source.encode("utf-8", errors="replace").decode("utf-8"),
        label=str(_mapping(metadata.get("nbgrader")).get("grade_id", "")),
        metadata=metadata,
        attachments={
            name: picture
            for name, picture in _mapping(stored.get("attachments")).items()
            if isinstance(picture, dict)
        },
    )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
