"""How real and how stable the segments are, in plain words."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ..explain.wording import either

# Adjusted Rand index with refits: at 0.8 over nine rows in ten stay put, at 0.5 about four in five.
_STABLE, _SHAKY = 0.8, 0.5
# Silhouette: the usual bounds of "reasonable" and "weak" structure.
_CLEAR, _WEAK = 0.5, 0.25
_MAX_LISTED, _MAX_JOINED = 10, 3  # segments in a sentence, and sentences of one kind


class Evidence(NamedTuple):
    shares: dict[int, float]  # by segment
    natural_groups: list[list[int]]  # segments that have no gap between them stand together
    silhouette: float | None
    stability: float | None  # None if the labels cannot be fitted again
    unstable: list[int]  # the segments that refits do not find again
    warnings: list[str]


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


def judge(evidence: Evidence) -> Verdict:
    warnings = [sentence(each) for each in evidence.warnings]
    if len(evidence.shares) == 1:
        advice = "All the rows are in one segment, so there is nothing to tell apart."
        return Verdict("poor", "No segments were found", advice, warnings)
    return Verdict(*_finding(evidence), warnings + _cautions(evidence), _measures(evidence))


def _finding(evidence: Evidence) -> tuple[str, str, str]:
    these, stability = f"These {len(evidence.shares):,} segments", evidence.stability
    is_shaky = stability is not None and stability < _SHAKY
    overlaps = (evidence.silhouette or 0) < _WEAK
    if len(evidence.natural_groups) == 1:
        use = (
            "A repeat of the analysis cuts it elsewhere, so do not build plans on them."
            if is_shaky
            else "They can serve as convenient bands, but other cuts would be just as good."
        )
        advice = f"{these} are slices of one population, with no gaps between them. {use}"
        return "poor", "No natural segments were found", advice
    if is_shaky:
        advice = (
            "A repeat of the analysis on part of the rows finds different ones, so do not build "
            "plans on these. Try fewer segments, or only the columns that matter to the decision."
        )
        return "poor", f"{these} are not stable", advice
    if (count := len(evidence.natural_groups)) < len(evidence.shares):
        advice = (
            f"The rows are of about {count} kinds, with gaps between them. The other borders "
            "are convenient cuts, so rely on the large differences, or try fewer segments."
        )
        return "caution", f"Only some borders between {these.lower()} are real", advice
    if stability is None:
        advice = (
            "The analysis that made them cannot be repeated here, so their stability is unknown."
        )
        return "caution", f"{these} {'overlap' if overlaps else 'stand apart'}", advice
    if stability < _STABLE or evidence.unstable:
        advice = (
            "A repeat of the analysis gives the same broad picture, but some rows change segment. "
            "Rely on the large differences, and not on the exact borders."
        )
        start = "are" if evidence.warnings else "are real, but"
        start = "overlap, and are" if overlaps else start
        return "caution", f"{these} {start} only partly stable", advice
    if evidence.warnings:
        advice = "A repeat of the analysis on part of the rows finds them again, but:"
        return "caution", f"{these} are stable, with a reservation", advice
    if overlaps:
        advice = (
            "A repeat of the analysis finds them again, so you can plan around them. Rows vary a "
            "good deal within each, so a segment is a tendency rather than a type."
        )
        return "good", f"{these} are stable, though they overlap", advice
    advice = (
        "They stand apart from each other, and a repeat of the analysis on part of the rows finds "
        "them again. You can plan around them."
    )
    return "good", f"{these} are real and stable", advice


def _cautions(evidence: Evidence) -> list[str]:
    cautions, unstable = [], evidence.unstable
    if len(evidence.natural_groups) > 1:
        joined = sorted(evidence.natural_groups, key=len, reverse=True)[:_MAX_JOINED]
        cautions += [
            f"{_segments(each, 'runs', 'run')} into each other." for each in joined if len(each) > 1
        ]
    stable = [each for each in evidence.shares if each not in unstable]
    if len(unstable) > len(stable) > 0:
        cautions.append(f"Only {_segments(stable, 'comes', 'come').lower()} back reliably.")
    elif unstable and stable:
        cautions.append(f"{_segments(unstable, 'does', 'do')} not come back reliably.")
    return cautions


def _measures(evidence: Evidence) -> list[Measure]:
    measures = []
    if (score := evidence.silhouette) is not None:
        grade = "clear" if score >= _CLEAR else "moderate" if score >= _WEAK else "weak"
        meaning = f"{score:z.2f}, where 0 is none and 1 is complete"
        measures.append(Measure("Separation", grade, max(score, 0), meaning))
    if (score := evidence.stability) is not None:
        grade = "high" if score >= _STABLE else "moderate" if score >= _SHAKY else "low"
        meaning = f"{score:z.2f}, where 0 is chance and 1 is identical"
        measures.append(Measure("Stability", grade, max(score, 0), meaning))
    return measures


def judge_groups(verdicts: list[Verdict], count: int) -> Verdict:
    """From the verdicts on the largest of `count` groups."""
    tones = Counter(each.tone for each in verdicts)
    judged = f"the {len(verdicts)} {'largest ' * (len(verdicts) < count)}groups"
    found = {"good": "hold up in", "caution": "need care in", "poor": "do not hold up in"}
    tone = verdicts[0].tone if len(tones) == 1 else "caution"
    headline = f"The segments {found[tone]} {'any' if tone == 'poor' else 'each'} of {judged}"
    if len(tones) > 1:
        best, *others = (f"{text} {tones[each]}" for each, text in found.items() if tones[each])
        headline = f"The segments {best} of {judged}, and {either(others, 'and')}"
    advice = (
        "Each group was segmented on its own. A segment's number and its comparisons hold only "
        "within its group."
    )
    return Verdict(tone, headline, advice)


def sentence(note: str) -> str:
    """A fit's note in the page's words. Column names follow the word 'column', or are quoted."""
    ours, *theirs = re.split(r"(\bcolumns? |')", note.removesuffix("."), maxsplit=1)
    text = re.sub(r"\bcluster(?=s?\b)", "segment", ours) + "".join(theirs)
    return text[:1].upper() + text[1:] + "."


def _segments(ids: list[int], one_does: str, many_do: str) -> str:
    if len(ids) == 1:
        return f"Segment {ids[0]} {one_does}"
    if len(ids) > _MAX_LISTED:
        return f"{len(ids):,} segments {many_do}"
    return f"Segments {either(list(map(str, ids)), 'and')} {many_do}"
