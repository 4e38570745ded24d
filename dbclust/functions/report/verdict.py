"""How real and how stable the segments are, in plain words."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..explain.wording import either

# Adjusted Rand index with refits: at 0.8 over nine rows in ten stay put, at 0.5 about four in five.
_STABLE, _SHAKY = 0.8, 0.5
# Silhouette: the usual bounds of "reasonable" and "weak" structure.
_CLEAR, _WEAK = 0.5, 0.25
UNSTABLE_SEGMENT = 0.6  # mean Jaccard index with its best match; under 0.5 it has dissolved
_TINY_SHARE = 0.01  # a smaller segment is more often a few odd rows than a kind
_MAX_LISTED = 8


class Measure(NamedTuple):
    name: str
    grade: str
    filled: float
    meaning: str


@dataclass(frozen=True)
class Verdict:
    tone: str  # good, caution or poor
    headline: str
    advice: str
    cautions: list[str] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)


def judge(
    shares: dict[int, float],
    has_structure: bool,
    silhouette: float | None,
    stability: float | None,
    unstable: list[int],
    warnings: list[str],
) -> Verdict:
    """`shares` are by segment. `stability` is None if the labels cannot be fitted again."""
    cautions = [sentence(each) for each in warnings]
    if len(shares) == 1:
        advice = "All the rows are in one segment, so there is nothing to tell apart."
        return Verdict("poor", "No segments were found", advice, cautions)
    if 0 < len(unstable) < len(shares):
        cautions.append(_unstable(unstable, [each for each in shares if each not in unstable]))
    if tiny := [segment for segment, share in shares.items() if share < _TINY_SHARE]:
        verb = "holds" if len(tiny) == 1 else "each hold"
        cautions.append(f"{_segments(tiny)} {verb} under {_TINY_SHARE:.0%} of the table.")
    tone, headline, advice = _finding(len(shares), has_structure, silhouette, stability, unstable)
    measures = [] if silhouette is None else [_separation(silhouette)]
    measures += [] if stability is None else [_stability(stability)]
    return Verdict(tone, headline, advice, cautions, measures)


def _finding(
    k: int,
    has_structure: bool,
    silhouette: float | None,
    stability: float | None,
    unstable: list[int],
) -> tuple[str, str, str]:
    these = f"These {k:,} segments"
    is_shaky = stability is not None and stability < _SHAKY
    if not has_structure:
        use = (
            "A refit cuts it elsewhere, so do not build plans on them."
            if is_shaky
            else "They can serve as convenient bands, but other cuts would be just as good."
        )
        advice = f"{these} are slices of one population, with no gaps between them. {use}"
        return "poor", "No natural segments were found", advice
    if is_shaky:
        advice = (
            "A refit on part of the rows draws different segments, so do not build plans on these. "
            "Try fewer segments, or only the columns that matter to the decision."
        )
        return "poor", f"{these} are not stable", advice
    if stability is None:
        advice = "They stand apart, but their stability is unknown, as they could not be refitted."
        return "caution", f"{these} look real", advice
    if stability < _STABLE or unstable:
        advice = (
            "The broad picture comes back in a refit, but some rows change segment. Rely on the "
            "large differences, and not on the exact borders."
        )
        return "caution", f"{these} are only partly stable", advice
    if (silhouette or 0) < _WEAK:
        advice = (
            "A refit finds the same segments, so you can plan around them. Many rows lie near a "
            "border, so a single row's segment is a tendency rather than a type."
        )
        return "good", f"{these} are stable, though they lie close together", advice
    advice = (
        "They stand apart, and a refit on part of the rows finds them again. You can act on them."
    )
    return "good", f"{these} are real and stable", advice


def _unstable(unstable: list[int], stable: list[int]) -> str:
    if len(stable) < len(unstable):
        verb = "comes" if len(stable) == 1 else "come"
        return f"Only {_segments(stable).lower()} {verb} back reliably in a refit."
    verb = "does" if len(unstable) == 1 else "do"
    return f"{_segments(unstable)} {verb} not come back reliably in a refit."


def _separation(silhouette: float) -> Measure:
    grade = "clear" if silhouette >= _CLEAR else "moderate" if silhouette >= _WEAK else "weak"
    meaning = f"Silhouette {silhouette:.2f}, where 0 is no separation and 1 is complete."
    return Measure("Separation", grade, max(silhouette, 0), meaning)


def _stability(stability: float) -> Measure:
    grade = "high" if stability >= _STABLE else "moderate" if stability >= _SHAKY else "low"
    meaning = f"Refits agree at {stability:.2f}, where 0 is chance and 1 is identical."
    return Measure("Stability", grade, max(stability, 0), meaning)


def judge_groups(verdicts: list[Verdict], count: int) -> Verdict:
    """From the verdicts on the largest of `count` groups."""
    tones = Counter(each.tone for each in verdicts)
    judged = f"{len(verdicts)} {'largest ' * (len(verdicts) < count)}groups"
    if len(tones) == 1:
        tone = verdicts[0].tone
        headline = {
            "good": f"The segments hold up in each of the {judged}",
            "caution": f"The segments of the {judged} need care",
            "poor": f"The segments hold up in none of the {judged}",
        }[tone]
    else:
        tone, headline = "caution", f"The segments hold up in {tones['good']} of the {judged}"
    advice = (
        "Each group was segmented on its own. A segment's number and its comparisons hold only "
        "within its group."
    )
    return Verdict(tone, headline, advice)


def sentence(note: str) -> str:
    return note[:1].upper() + note[1:].removesuffix(".") + "."


def _segments(ids: list[int]) -> str:
    if len(ids) > _MAX_LISTED:
        return f"{len(ids):,} segments"
    return f"Segment{'s' * (len(ids) > 1)} {either(list(map(str, ids)), 'and')}"
