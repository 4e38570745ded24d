"""What a macro was asked, as known at bind time. It travels to run time inside the plan."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

from ..core.settings import Settings
from ..source.relation import Column


@dataclass(frozen=True)
class Request:
    function: str
    settings: Settings
    caller: dict[str, Any]  # see sql/macro.sql
    thread: int
    columns: tuple[Column, ...] = ()
    is_file: bool = False
    is_table: bool = False

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        columns = tuple(Column(**each) for each in fields["columns"])
        return cls(**fields | {"columns": columns, "settings": Settings(**fields["settings"])})
