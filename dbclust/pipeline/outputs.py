"""The columns that our functions add to rows. Saved in a table, they are not its features."""

from collections.abc import Iterable

from ..core.options import LABEL_COLUMN
from ..core.settings import Settings
from ..features.survey import Survey, survey
from ..source.names import fold_name
from ..source.relation import Source
from .calls import LABEL, Effect, Function

_declared: set[tuple[str, ...]] = set()


def declare_outputs(functions: Iterable[Function]) -> None:
    """The registry, which is a layer above, calls this once with every function."""
    for function in functions:
        names = tuple(name for name in function.columns if name != LABEL)
        if function.effect is Effect.ROWS and names:
            _declared.add(names)


def saved_outputs(source: Source, settings: Settings) -> list[tuple[str, ...]]:
    """A lone name, such as `confidence`, could be the user's: ours comes after the labels."""
    labels = {LABEL, fold_name(settings[LABEL_COLUMN])}
    names = [fold_name(column.name) for column in source.columns]
    is_label = [
        name in labels or each.is_ours for name, each in zip(names, source.columns, strict=True)
    ]
    after_labels = names[is_label.index(True) :] if any(is_label) else []
    return [each for each in _declared if set(each) <= set(names if each[1:] else after_labels)]


def survey_columns(source: Source, settings: Settings) -> Survey:
    """`survey`, with our saved outputs set aside."""
    return survey(source, settings, saved_outputs(source, settings))
