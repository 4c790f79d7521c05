"""Measurements, and how they stand against their targets."""

from dataclasses import dataclass

from .cases import Beats, Case, Target
from .timing import Timing


@dataclass(frozen=True)
class Verdict:
    target: str
    met: bool


@dataclass(frozen=True)
class Comparison:
    rival: str
    timing: Timing
    speedup: float  # above 1 if the subject is the quicker
    summary: str
    verdicts: list[Verdict]


@dataclass(frozen=True)
class Result:
    case: str
    subject: str
    timing: Timing
    synced_wall_seconds: float | None
    verdicts: list[Verdict]
    comparisons: list[Comparison]


def judge_limits(case: Case, subject: Timing) -> list[Verdict]:
    verdicts = []
    if case.max_rss is not None:
        met = subject.peak_rss_bytes <= case.max_rss
        verdicts.append(Verdict(f"≤ {case.max_rss >> 20} MiB", met))
    if case.max_seconds is not None:
        met = subject.wall_seconds <= case.max_seconds
        verdicts.append(Verdict(f"≤ {case.max_seconds:g} s", met))
    if case.lighter_than_children:
        share = subject.own_cpu_share
        verdicts.append(Verdict(f"own CPU ({share:.0%}) below the children's", share < 0.5))
    return verdicts


def compare(case: Case, target: Target, subject: Timing, rival: Timing) -> Comparison:
    speedup = rival.wall_seconds / subject.wall_seconds
    verdicts = []
    if isinstance(target, Beats):
        summary = f"{speedup:.2f}x as fast"
        if target.factor is not None:
            verdicts.append(Verdict(f"≥ {target.factor:g}x", speedup >= target.factor))
        if target.in_no_more_memory:
            leaner = subject.peak_rss_bytes <= rival.peak_rss_bytes
            verdicts.append(Verdict("no more memory", leaner))
    else:
        unit = ""
        if target.per:
            speedup *= case.subject.data.count(target.per) / target.rival.data.count(target.per)
            unit = f" per {target.per.name.lower()}"
        summary = f"{1 / speedup:.2f}x the time{unit}"
        if target.factor is not None:
            verdicts.append(Verdict(f"≤ {target.factor:g}x", 1 / speedup <= target.factor))
    return Comparison(target.rival.label, rival, speedup, summary, verdicts)
