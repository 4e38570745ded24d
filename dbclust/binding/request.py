"""What a macro was asked, as known at bind time. It travels to run time inside the plan."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ..api.groups import Groups
from ..core.caching import cached_property
from ..core.options import FILTER
from ..core.settings import Settings
from ..functions.registry import FUNCTIONS
from ..pipeline.calls import Function
from ..source.file_queries import FileQuery
from ..source.relation import Column


@dataclass(frozen=True)
class Request:
    name: str
    given: dict[str, Any]
    thread: int
    columns: tuple[Column, ...] = ()  # of the source, if the caller's statement reads it
    is_table: bool = False
    file: FileQuery | None = None  # if the job opens the file by itself
    groups: Groups = field(default_factory=dict)

    @property
    def function(self) -> Function:
        return FUNCTIONS[self.name]

    @cached_property
    def settings(self) -> Settings:
        return self.function.settings(self.given)

    @property
    def sent(self) -> tuple[Column, ...] | None:
        """The columns that the statement sends if it must; of an open file, only its filter."""
        if self.file:
            return () if self.settings[FILTER] else None
        return self.columns or None

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        columns = tuple(Column(**each) for each in fields["columns"])
        file = FileQuery(*fields["file"]) if fields["file"] else None
        return cls(**fields | {"columns": columns, "file": file})
