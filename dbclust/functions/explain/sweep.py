"""`cluster_sweep`: the evidence for each k, from one read of the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.agreement import adjusted_rand, overlap
from ...core.errors import DbclustError
from ...core.limits import MAX_CLUSTERS, SAMPLE_ROWS
from ...core.options import COLUMN_OPTIONS, GROUP_BY, ROBUST, SAMPLE, SCALE, SEED, SOURCE
from ...core.output import Output
from ...core.rows import Array, Rows, cross_table
from ...core.settings import INTEGERS, TEXT, Option, Settings
from ...core.work import Work
from ...features.group_samples import draw_group_samples
from ...features.groups import group_columns, group_key_sql, list_groups
from ...methods import METHODS
from ...methods.method import Fit, Method
from ...pipeline.calls import GROUP, Call, Effect, Function
from ...pipeline.preparing import Prepared, prepare_sample, prepare_survey, survey_for_fit
from .silhouette import mean_score, row_silhouettes
from .stability import REFITTED_ROWS, labels_of, refits, rows_to_refit, settings_for
from .wording import either

METHOD = Option("method", TEXT, "dpcm", "The method to fit.", tuple(METHODS))
KS = Option(
    "ks",
    INTEGERS,
    None,
    "The numbers of clusters to try; by default 2 to 10, and the automatic one.",
    minimum=1,
    maximum=MAX_CLUSTERS,
)

_USUAL_KS = range(2, 11)
# Each refit is a sweep of its own. So that all cost about one fit, a small table gets fewer and
# smaller ones.
_ROWS_FOR_A_THIRD_REFIT = 20_000
_REFITTED_SHARE, _MIN_REFITTED_ROWS = 0.15, 800
_SILHOUETTE_ROWS = 1_000  # every k is scored on the same rows, so few tell them apart
_OTHER_K = 1.5  # times as many or as few clusters is very different, unless that is just one
_SAME_PARTITION = 0.9  # adjusted Rand index: above it, a different k only adds or drops crumbs


def _sweep(call: Call) -> Output:
    method = METHODS[call.settings[METHOD]]
    settings = settings_for(method, call.settings)
    found, work, ks = survey_for_fit(call.source, settings), call.session.work, call.settings[KS]
    if not settings[GROUP_BY]:
        prepared = prepare_survey(method, found, settings)
        prepared.require_rows_for(min(ks or [1]))
        return Output.of_records(_records(method, prepared, settings, ks, work))
    key_sql = list(map(group_key_sql, group_columns(found.source, settings[GROUP_BY])))
    by_key = {}
    for key, own, sample in draw_group_samples(found, key_sql, settings[SAMPLE], settings[SEED]):
        prepared = prepare_sample(method, own, sample, round(sample.copies.sum()), settings, work)
        by_key[key] = _records(method, prepared, settings, ks, work)
    keys = list_groups(found.source, settings[GROUP_BY])
    return Output.of_records([each | {GROUP: list(key)} for key in keys for each in by_key[key]])


def _records(
    method: Method, prepared: Prepared, settings: Settings, asked: list[int] | None, work: Work
) -> list[dict[str, Any]]:
    ks = sorted({k for k in asked or _USUAL_KS if k <= len(prepared.rows)})
    chosen, *others = method.fit_each(prepared.rows, settings, [None, *ks], work)
    fits = dict(zip(ks, others, strict=True))
    if not (asked and fits) or chosen.k in fits:
        fits = dict(sorted((fits | {chosen.k: chosen}).items()))
    rows = prepared.rows.subsample(SAMPLE_ROWS, np.random.default_rng(settings[SEED]))
    sweep = _Sweep(method, settings, rows, prepared.row_count, work)
    with work.stage("scores"):
        labels = list(work.map(lambda fit: labels_of(method, fit, rows), fits.values()))
        silhouettes = sweep.silhouettes(list(fits.values()))
    with work.stage("stability"):
        other_ks, (own, *agreements) = sweep.refitted(chosen, fits)
    notes = [*chosen.warnings, *_doubts(chosen.k, other_ks, own)]
    notes += [f"the automatic k is {chosen.k}"] * (chosen.k not in fits)
    return [
        {
            "k": k,
            "explained": explained(rows, labels[at], k),
            "silhouette": silhouettes[at],
            "stability": float(np.mean(agreements[at])) if agreements[at] else None,
            "smallest_share": np.bincount(labels[at], rows.counts, k).min() / rows.counts.sum(),
            "is_chosen": k == chosen.k,
            "chosen_share": other_ks.count(k) / len(other_ks) if other_ks else None,
            "rows_used": len(rows) if rows.is_sample else prepared.row_count,
            "notes": "; ".join(notes),
        }
        for at, k in enumerate(fits)
    ]


@dataclass(frozen=True)
class _Sweep:
    method: Method
    settings: Settings
    rows: Rows
    row_count: int
    work: Work

    @property
    def _unit(self) -> float:
        """As `LabelledRows.unit`."""
        return float(min(self.rows.counts.min(), self.rows.counts.sum() / self.row_count))

    def _some(self, most: int) -> Rows:
        return self.rows.subsample(most, np.random.default_rng([self.settings[SEED], most]))

    def silhouettes(self, fits: list[Fit]) -> list[float | None]:
        rows = self._some(_SILHOUETTE_ROWS)
        labels = [labels_of(self.method, fit, rows) for fit in fits]
        found = row_silhouettes(rows, labels, None if rows.is_sample else self._unit, self.work)
        return [mean_score(scores, rows) for scores in found]

    def refitted(self, chosen: Fit, fits: dict[int, Fit]) -> tuple[list[int], list[list[float]]]:
        """The k that each refit chooses; and the refits' agreement with `chosen`, then each fit."""
        usual = int(np.clip(_REFITTED_SHARE * len(self.rows), _MIN_REFITTED_ROWS, REFITTED_ROWS))
        rows, ks = self._some(rows_to_refit(max(*fits, chosen.k), usual)), [None, *fits]
        count = 2 + (self.row_count >= _ROWS_FOR_A_THIRD_REFIT)

        def fit(part: Rows, settings: Settings, work: Work) -> list[Fit | None]:
            possible = [k for k in ks if (k or 1) <= len(part)]  # they rise
            return [
                *self.method.fit_each(part, settings, possible, work),
                *[None] * (len(ks) - len(possible)),
            ]

        again = refits(self.method, fit, rows, self.row_count, self.settings, count, self.work)
        counts, agreements = rows.evidence, []
        for at, each in enumerate((chosen, *fits.values())):
            own, others = labels_of(self.method, each, rows), (found[at] for found in again)
            agreements.append(
                [
                    adjusted_rand(overlap(own, other, counts))
                    for other in others
                    if other is not None
                ]
            )
        return [len(np.unique(found[0])) for found in again if found[0] is not None], agreements


def _doubts(k: int, other_ks: list[int], agreements: list[float]) -> list[str]:
    differ = (
        abs(other - k) > 1 and max(other / k, k / other) >= _OTHER_K and agreement < _SAME_PARTITION
        for other, agreement in zip(other_ks, agreements, strict=True)
    )
    listed = either(list(map(str, sorted(set(other_ks)))))
    note = f"the automatic k = {k} is unstable: other seeds, on samples of the rows, chose {listed}"
    return [f"{note}; choose k yourself"] * any(differ)


def explained(rows: Rows, labels: Array, k: int) -> float:
    """The share of the variance that lies between the clusters.

    Two levels are as far apart as two numbers that differ by the category's weight.
    """
    shares = rows.counts / rows.counts.sum()
    sizes = np.maximum(np.bincount(labels, shares, k), 1e-300)
    between = total = 0.0
    for values in rows.numbers.T:
        centred = values - values @ shares
        between += float((np.bincount(labels, centred * shares, k) ** 2 / sizes).sum())
        total += float(centred**2 @ shares)
    for codes, weight in zip(rows.codes.T, rows.space.category_weights, strict=True):
        table = cross_table(labels, codes, shares, (k, codes.max() + 1))
        by_chance = float((table.sum(axis=0) ** 2).sum())
        between += weight**2 / 2 * (float((table**2).sum(axis=1) @ (1 / sizes)) - by_chance)
        total += weight**2 / 2 * (1 - by_chance)
    return float(np.clip(between / total, 0, 1)) if total > 0 else 0.0


def _check(settings: Settings) -> None:
    method = METHODS[settings[METHOD]]
    if not settings[ROBUST] and ROBUST not in method.options:
        raise DbclustError(f"{method.name} has no option 'robust'. Leave it out.")


CLUSTER_SWEEP = Function(
    "cluster_sweep",
    "A row per number of clusters, with the evidence for it. Writes nothing.",
    Effect.REPORT,
    (SOURCE,),
    (METHOD, KS, ROBUST, *COLUMN_OPTIONS, SCALE, SAMPLE, SEED),
    {
        "k": "INTEGER",
        "explained": "DOUBLE",
        "silhouette": "DOUBLE",
        "stability": "DOUBLE",
        "smallest_share": "DOUBLE",
        "is_chosen": "BOOLEAN",
        "chosen_share": "DOUBLE",
        "rows_used": "BIGINT",
        "notes": "VARCHAR",
    },
    _sweep,
    _check,
    by_group=True,
)
