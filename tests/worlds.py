"""Made-up embeddings: each step has its own look, each run its own offset, and each frame its own noise."""

import zlib

import numpy as np
import yaml

import stepwatch
from stepwatch.engines.debrief.conclusion import conclude
from stepwatch.engines.evidence import Evidence
from stepwatch.engines.live import Live
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.setup import Setup

PAUSE, FOREIGN, ELSEWHERE, GAP = "(pause)", "(foreign)", "(elsewhere)", "(gap)"


def chain(*ids, **settings):
    """Steps in a row; `settings` maps an id to more of its keys."""
    return [{"id": step, "text": f"Do {step}", **settings.get(step, {})} for step in ids]


class World:
    def __init__(self, folder, steps, *, seconds=6.0, rate=2.0, noise=0.6, width=64, same_look=None):
        self.folder, self.seconds, self.rate, self.noise, self.width = folder, seconds, rate, noise, width
        self.same_look = same_look or {}
        self.procedure = folder / "procedure.yaml"
        self.procedure.write_text(yaml.safe_dump({"name": "Made up", "steps": steps}))
        self.model = folder / "taught.model"
        self._count = 0

    def look(self, name):
        name = self.same_look.get(name, name)
        return np.random.default_rng(zlib.crc32(name.encode())).normal(size=self.width)

    def perform(self, plan, *, pause=1.0, seed=None):
        """`plan` holds names, or (name, seconds). Returns times, features and (start, end, step) labels."""
        self._count += 1
        random = np.random.default_rng(self._count if seed is None else seed)
        offset, tick = 0.2 * random.normal(size=self.width), 0
        times, features, labels = [], [], []
        for item in [(PAUSE, pause), *(part for entry in plan for part in (entry, (PAUSE, pause)))]:
            name, seconds = (item, self.seconds * random.uniform(0.85, 1.15)) if isinstance(item, str) else item
            ticks = round(seconds * self.rate)
            if not name.startswith("("):
                labels.append((tick / self.rate, (tick + ticks) / self.rate, name))
            if name != GAP:
                noise = self.noise * (0.3 if self.same_look.get(name, name) == PAUSE else 1)  # a pause is still
                scene = self.look(ELSEWHERE if name == ELSEWHERE else "(scene)")
                times += [(tick + index + 0.5) / self.rate for index in range(ticks)]
                features += list(3 * scene + self.look(name) + offset + noise * random.normal(size=(ticks, self.width)))
            tick += ticks
        return np.array(times), np.array(features, np.float32), labels

    def record(self, name, plan, *, labelled=False, **options):
        times, features, labels = self.perform(plan, **options)
        path = self.folder / f"{name}.npz"
        np.savez(path, times=times, features=features)
        if labelled:
            path.with_suffix(".csv").write_text("start,end,step\n" + "".join(f"{a},{b},{s}\n" for a, b, s in labels))
        return path

    def teach(self, *plans, labelled=True, pause=1.0, **options):
        demos = [self.record(f"demo{n}", plan, labelled=labelled, pause=pause) for n, plan in enumerate(plans)]
        self.teaching = stepwatch.teach(self.procedure, demos, self.model, **options)
        self.setup = Setup.taught(stepwatch.read_procedure(self.procedure), self.teaching.model)
        return self

    def follow(self, plan, **options):
        """The live ticks of one run, with no database."""
        times, features, _ = self.perform(plan, **options)
        live = Live(self.setup.model, self.setup.graph)
        return [live.update(Sample(t, vector)) for t, vector in zip(times.tolist(), features, strict=True)]

    def debrief(self, plan, *, finished=True, confirmed=(), **options):
        columns = zip(*(tick.observation for tick in self.follow(plan, **options)), strict=True)
        times, scores, strangeness, stir, views = map(np.array, columns)
        evidence = Evidence(times, scores, strangeness, stir, views.tolist())
        return conclude(evidence, self.setup.model, self.setup.graph, finished=finished, confirmed=set(confirmed))
