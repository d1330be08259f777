"""Runs a use case once for each way in which each of its AWS calls can fail."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.support.crashes.faults import ABSORBED, death_just_after, entries_of, faults_for, is_write
from tests.support.crashes.snapshot import Snapshot
from tests.support.crashes.soundness import assert_sound
from tests.support.permissions import granted_to


@dataclass(frozen=True)
class Case:
    # The part whose calls fail.
    act: Callable[[], object]
    # Gets the distinct events, once the system has gone on.
    check: Callable[[list], None]
    # What changes on the web between the failure and the retry.
    meanwhile: Callable[[], object] = lambda: None
    # The ways in which a call is made to fail.
    faults: Callable[[object], list] = faults_for


@dataclass
class Trial:
    """A hook that makes one call fail, and notes what reached AWS."""

    number: int = -1
    fault: Callable | None = None
    calls: list = field(default_factory=list)
    writes: list = field(default_factory=list)
    entries: int = 0

    def __call__(self, call, apply):
        def applied():
            answer = apply()
            self.entries += len(entries_of(call))
            if is_write(call):
                self.writes.append((described(call), len(entries_of(call)), call.params.get("UpdateExpression")))
            return answer

        self.calls.append(call)
        return self.fault(call, applied) if len(self.calls) - 1 == self.number else applied()


def sweep(world, case):
    start, routes = Snapshot.of(world.stack), [dict(site.routes) for site in world.sites]
    outcomes = set()

    def run(trial):
        world.rewind(start)
        for site, original in zip(world.sites, routes, strict=True):
            site.routes, site.requests[:] = dict(original), []
        act_out(world, case.act, trial)
        # Failures that leave the same writes behind have the same future, which is tried once.
        outcome = (*trial.writes, *world.casualties, *(len(site.requests) for site in world.sites))
        if outcome not in outcomes:
            outcomes.add(outcome)
            finish(world, case)
        return trial

    # The first run fills the process's caches, which spares the later ones some calls.
    run(Trial())
    clean = run(Trial())
    assert clean.writes
    assert not world.casualties
    planned = [Trial(number, fault) for number, call in enumerate(clean.calls) for fault in case.faults(call)]
    for trial in [*planned, Trial(len(clean.calls) - 1, death_just_after)]:
        try:
            run(trial)
            assert described(trial.calls[trial.number]) == described(clean.calls[trial.number])
            if trial.fault in ABSORBED:
                assert not world.casualties
                assert trial.entries >= clean.entries, "an entry of a batch was dropped"
        except AssertionError as error:
            made = [f"{'->' if n == trial.number else '  '} {described(call)}" for n, call in enumerate(trial.calls)]
            error.add_note("\n".join([f"With the fault {trial.fault.__name__} at:", *made]))
            raise
    aws = world.stack.aws
    for name, needs in world.needs.items():
        assert needs <= granted_to(aws.template, aws.functions[name]), f"the role of {name} lacks a permission"


def finish(world, case):
    casualties = list(world.casualties)
    case.meanwhile()
    world.go_on()
    assert world.casualties == casualties, "an invocation failed although AWS worked"
    case.check(assert_sound(world.stack))


def described(call):
    params = call.params
    target = params.get("TableName") or next(iter(params.get("RequestItems", ())), params.get("QueueUrl", ""))
    return f"{call.service} {call.operation} {target.rpartition('/')[2]}"


def act_out(world, act, trial):
    def hook(call, apply):
        # Outside the world's own hook, a dead worker's calls would count. The test's own calls never do.
        return world.hook(call, lambda: trial(call, apply)) if world.running else apply()

    with world.stack.aws.intercepted(hook):
        act()
