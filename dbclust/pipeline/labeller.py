"""From a batch of rows to their clusters, each row by the rule of its own group."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..core.caching import cached_property
from ..core.options import GROUP_BY
from ..core.rows import Array
from ..features.encoding import Encoding, adapt_encodings
from ..features.groups import GroupKey, group_keys_sql, or_in_groups_sql, split_groups
from ..methods.method import Arrays, Assigner
from ..models.model import Model
from ..source.relation import Source

# With more groups, a batch in the table's order would hold too few rows of each.
_MAX_UNSORTED_GROUPS = 8


class Rule(NamedTuple):
    encoding: Encoding
    assign: Assigner
    k: int


class Part(NamedTuple):
    """One group's rows in a batch."""

    key: GroupKey
    rows: Array | slice
    values: list[pa.Array]  # for its encoding; none if the group has no rule


class Labelled(NamedTuple):
    clusters: Array  # numbered on from group to group; -1 in a group that has no rule
    extras: Arrays
    unseen_levels: Counter[tuple[GroupKey, str]]  # rows, by group and column
    unseen_groups: Counter[GroupKey]


@dataclass(frozen=True)
class Labeller:
    rules: Mapping[GroupKey, Rule]
    group_sql: list[str]
    feature_sql: list[str]  # of all groups, each expression once
    places: Mapping[GroupKey, list[int]]  # of each group's values in `feature_sql`

    @classmethod
    def of(cls, source: Source, rules: Mapping[GroupKey, Rule], group_sql: list[str]) -> Self:
        shared: dict[str, int] = {}
        places = {
            key: [shared.setdefault(sql, len(shared)) for sql in rule.encoding.values_sql(source)]
            for key, rule in rules.items()
        }
        return cls(rules, group_sql, list(shared), places)

    @classmethod
    def of_model(
        cls,
        model: Model,
        source: Source,
        *,
        predicts: bool = False,
        check: bool = True,
        skips: bool = True,
    ) -> tuple[Self, Source]:
        """Also the source as it is to be read; with `skips`, without the rows that get no label.

        `predicts` gives the extras of `Segmentation.predict`; `check` is that of `Encoding.adapt`.
        """
        stored = model.segmentations
        encodings, source = adapt_encodings([s.encoding for s in stored.values()], source, check)
        group_sql = group_keys_sql(source, model.settings[GROUP_BY], model.group_types)
        if skips and encodings[0].skips_missing:
            source = _complete_rows(source, dict(zip(stored, encodings, strict=True)), group_sql)
        rules = {
            key: Rule(encoding, each.predict if predicts else each.label, each.k)
            for (key, each), encoding in zip(stored.items(), encodings, strict=True)
        }
        return cls.of(source, rules, group_sql), source

    @property
    def values_sql(self) -> list[str]:
        return self.group_sql + self.feature_sql

    @property
    def order_by(self) -> list[str]:
        return self.group_sql if len(self.rules) > _MAX_UNSORTED_GROUPS else []

    @property
    def values_per_row(self) -> int:
        return len(self.group_sql) + max(r.encoding.values_per_row for r in self.rules.values())

    @cached_property
    def spans(self) -> dict[GroupKey, slice]:
        """Each group's clusters among all."""
        stops = np.cumsum([rule.k for rule in self.rules.values()]).tolist()
        pairs = zip(self.rules.items(), stops, strict=True)
        return {key: slice(stop - rule.k, stop) for (key, rule), stop in pairs}

    @property
    def k(self) -> int:
        """Of all groups together."""
        return sum(rule.k for rule in self.rules.values())

    @cached_property
    def _largest_k(self) -> int:
        return max(rule.k for rule in self.rules.values())

    def parts(self, values: Sequence[pa.Array]) -> Iterator[Part]:
        keys, features = values[: len(self.group_sql)], values[len(self.group_sql) :]
        if not keys:
            yield Part((), slice(None), [features[at] for at in self.places[()]])
            return
        order, groups = split_groups(keys)
        if order is not None:
            features = [each.take(order) for each in features]
        for key, span in groups:
            own = [features[at][span] for at in self.places.get(key, ())]
            yield Part(key, span if order is None else order[span], own)

    def __call__(self, values: Sequence[pa.Array]) -> Labelled:
        count = len(values[0])
        found = Labelled(
            np.full(count if self.group_sql else 0, -1, np.int32), {}, Counter(), Counter()
        )
        for key, rows, own in self.parts(values):
            if not (rule := self.rules.get(key)):
                found.unseen_groups[key] = len(found.clusters[rows])
                continue
            numbers, codes = rule.encoding.encode(own)
            labels, extras = rule.assign(numbers, codes)
            if codes.size and codes.min() < 0:
                unseen = zip(
                    rule.encoding.categories, (codes < 0).sum(axis=0).tolist(), strict=True
                )
                found.unseen_levels.update({(key, c.reading.name): n for c, n in unseen if n})
            if not self.group_sql:
                return found._replace(clusters=labels, extras=extras)
            found.clusters[rows] = labels + self.spans[key].start
            self._place(extras, rows, found)
        return found

    def _place(self, extras: Arrays, rows: Array | slice, found: Labelled) -> None:
        """An extra with a value per cluster is as wide as the largest group's."""
        for name, part in extras.items():
            if name not in found.extras:
                shape = (len(found.clusters), self._largest_k)[: part.ndim]
                found.extras[name] = np.zeros(shape, part.dtype)
            found.extras[name][(rows, *map(slice, part.shape[1:]))] = part


def _complete_rows(
    source: Source, encodings: Mapping[GroupKey, Encoding], group_sql: list[str]
) -> Source:
    """Those with no gap in a column that their own group uses."""
    features = {feature.name: feature for each in encodings.values() for feature in each.features}
    used = {key: {feature.name for feature in each.features} for key, each in encodings.items()}
    conditions = []
    for name, feature in features.items():
        spared = [key for key, names in used.items() if name not in names]
        conditions.append(or_in_groups_sql(feature.present_sql(source), group_sql, spared))
    return source.where(conditions)
