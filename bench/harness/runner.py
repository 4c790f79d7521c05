"""Runs cases: loads the input, times each contender, and checks that their outputs agree."""

from dataclasses import replace

from . import timing
from .cases import Beats, Case, Run, Target
from .digests import Digest
from .programs import Programs
from .results import Result, compare, judge_limits
from .timing import Timing
from .workspace import OUTPUT, PREPARED, BenchError, remove


class Runner:
    def __init__(self, programs: Programs, *, check_outputs: bool) -> None:
        self._programs = programs
        self._check_outputs = check_outputs
        # Many cases share a rival, which is measured only once.
        self._measured: dict[tuple[Run, Digest | None], tuple[Timing, str | None]] = {}

    def run(self, case: Case) -> Result:
        try:
            for data in case.more_data:
                data.load(self._programs)
            if case.preparation:
                case.preparation.data.load(self._programs)
                timing.execute(case.preparation, self._programs)
                OUTPUT.rename(PREPARED)
            return self._compare_all(case)
        finally:
            remove(OUTPUT)
            remove(PREPARED)
            if not case.keep_input:
                case.subject.data.discard()

    def _compare_all(self, case: Case) -> Result:
        subject, answer = self._measure(case.subject, case.digest)
        comparisons = []
        for target in case.targets:
            must_agree = _does_the_same_work(target)
            rival, rival_answer = self._measure(target.rival, case.digest if must_agree else None)
            if must_agree and rival_answer != answer:
                raise BenchError(f"{case.subject.label} and {target.rival.label} disagree")
            comparisons.append(compare(case, target, subject, rival))
        synced = self._measure(case.synced, None)[0].wall_seconds if case.synced else None
        verdicts = judge_limits(case, subject)
        return Result(case.name, case.subject.label, subject, synced, verdicts, comparisons)

    def _measure(self, run: Run, digest: Digest | None) -> tuple[Timing, str | None]:
        digest = digest if self._check_outputs else None
        # A prepared input differs from case to case under one name, so its runs are never shared.
        key = (replace(run, label=""), digest)
        if key not in self._measured or PREPARED.exists():
            run.data.load(self._programs)
            measured = timing.measure(run, self._programs)
            self._measured[key] = measured, digest(OUTPUT, self._programs) if digest else None
        return self._measured[key]


def _does_the_same_work(target: Target) -> bool:
    return isinstance(target, Beats) or target.per is None
