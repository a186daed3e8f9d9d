import zlib

import numpy as np
import pytest
import yaml

from stepwatch.engines.chronofix.features import Actions
from stepwatch.engines.chronofix.fitting import fit
from stepwatch.engines.chronofix.judging import judge
from stepwatch.engines.chronofix.lessons import Task
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.protocols.procedure import read_procedure


def look(name, width):
    return np.random.default_rng(zlib.crc32(f"{name}{width}".encode())).normal(size=width)


class Bench:
    """A procedure whose steps each have a made-up text embedding and picture. Action n lasts from 10n to 10n + 8."""

    def __init__(self, path, steps):
        path.write_text(yaml.safe_dump({"name": "Made up", "steps": steps}))
        self.procedure = read_procedure(path)
        self.ids = [step.id for step in self.procedure.steps if step.visible]
        self.step_vectors = np.array([look(step, 48) for step in self.ids])
        self._random = np.random.default_rng(0)

    def perform(self, plan, noise=0.1):
        text, vision = (
            np.array([look(step, width) for step in plan]).reshape(-1, width)
            + noise * self._random.normal(size=(len(plan), width))
            for width in (48, 32)
        )
        return Actions(10.0 * np.arange(len(plan))[:, None] + [0, 8], text, vision)

    def task(self, *plans):
        shown = [(self.perform(plan), [s if s in self.procedure.by_id else None for s in plan]) for plan in plans]
        return Task(self.procedure, self.ids, self.step_vectors, shown)

    def teach(self, *plans, other_tasks=(), **settings):
        self.model = fit(*self.task(*plans), Settings(**settings), other_tasks=other_tasks)
        return self

    def judge(self, run, *, finished=True, **options):
        actions = run if isinstance(run, Actions) else self.perform(run)
        return judge(self.model, self.procedure, self.ids, actions, finished=finished, **options)

    def found(self, run, **options):
        return {finding.id: finding.related for finding in self.judge(run, **options).findings}


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    path = tmp_path_factory.mktemp("chronofix") / "procedure.yaml"
    return lambda steps: Bench(path, steps)
