"""The measurements behind a verdict."""

from ...core.options import SEED
from ...core.work import Work
from ...methods.structure.notes import WARNINGS
from ...methods.structure.search import Verdict
from ...pipeline.cautions import cautions
from ...pipeline.contrasts import Contrasts
from ..explain import quality
from ..explain.silhouette import silhouette
from ..explain.stability import stability
from .subject import Part, Subject
from .valleys import natural_groups
from .verdict import Evidence

RESAMPLES = quality.RESAMPLES.default  # so that `cluster_quality` gives the same figure
_MIN_JACCARD = 0.6  # with a refit's most alike cluster; at 0.5 a cluster has dissolved


def gather_evidence(subject: Subject, part: Part, work: Work) -> Evidence:
    labelled, agreement, unstable = part.labelled, None, []
    shares = (labelled.sizes / labelled.sizes.sum()).tolist()
    if subject.method and len(shares) > 1:
        refits = stability(labelled, subject.method, subject.settings, RESAMPLES, work)
        agreement, unstable = (
            refits.overall,
            labelled.ids[refits.by_cluster < _MIN_JACCARD].tolist(),
        )
    return Evidence(
        dict(zip(labelled.ids.tolist(), shares, strict=True)),
        _natural_groups(part, work),
        silhouette(labelled, subject.settings[SEED], work).overall,
        agreement,
        unstable,
        _warnings(part),
    )


def _natural_groups(part: Part, work: Work) -> list[list[int]]:
    ids = part.labelled.ids.tolist()
    if part.has_structure is None:
        return natural_groups(part.labelled, work)
    return [[each] for each in ids] if part.has_structure else [ids]


def _warnings(part: Part) -> list[str]:
    """But for that of no structure, which is the verdict's headline."""
    if part.warnings is not None:
        return [each for each in part.warnings if each not in WARNINGS[Verdict.CLOUD]]
    labelled = part.labelled
    contrasts = Contrasts.of(labelled.encoding, *labelled.distinct, len(labelled.ids))
    return cautions(contrasts, labelled.sizes / labelled.sizes.sum(), labelled.ids)
