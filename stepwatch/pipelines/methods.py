"""Which method makes the findings, and its settings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from stepwatch.engines.actions import embed_texts
from stepwatch.engines.arrays import Floats
from stepwatch.engines.chronofix.fitting import fit
from stepwatch.engines.chronofix.lessons import Demonstration, Task
from stepwatch.engines.chronofix.model import ChronoFix
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Model
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure, read_procedure

OURS, CHRONOFIX = "stepwatch", "chronofix"
BASELINE = "The findings are ChronoFix's. It is a baseline: it keeps no false-alarm budget, and gives no probabilities."


@dataclass(frozen=True)
class Method:
    name: str | None = None  # None is the one that the model was taught with, or else ours
    assignments: Sequence[str] = ()  # key=value
    pool: Sequence[Procedure] = ()  # other procedures, whose steps join ChronoFix's global fallback model

    def __post_init__(self) -> None:
        if self.name not in (None, OURS, CHRONOFIX):
            raise ModelError(f"the method is {OURS} or {CHRONOFIX}, not {self.name!r}")
        others_set = Settings.parse(self.assignments) != Settings(representation=self.settings("text").representation)
        if self.name != CHRONOFIX and (others_set or self.pool):
            raise ModelError("a pool, and every setting but `representation`, is ChronoFix's; give --method chronofix")

    @classmethod
    def named(cls, name: str | None, settings: Iterable[str], pool: Iterable[PathLike]) -> Method:
        return cls(name, [settings] if isinstance(settings, str) else list(settings), list(map(read_procedure, pool)))

    def settings(self, usual_signal: str) -> Settings:
        return Settings.parse([f"signal={usual_signal}", *self.assignments])

    def text_settings(self) -> Settings:
        if (settings := self.settings("text")).signal != "text":
            raise ModelError(f"a text trace has no pictures for signal={settings.signal}; give the video as the source")
        return settings

    def fit(
        self,
        graph: StepGraph,
        demonstrations: Sequence[Demonstration],
        settings: Settings,
        embed: Callable[[Sequence[str]], Floats] | None = None,
    ) -> ChronoFix:
        """`embed` puts texts in the frames' space, where there are no demonstrations to learn their looks from."""

        def embedded(procedure: Procedure, ids: Sequence[str]) -> Floats | None:
            texts = [procedure.by_id[step_id].text for step_id in ids]
            return embed(texts) if embed else None if settings.signal == "vision" else embed_texts(texts, settings)

        pooled = [other for other in self.pool if other != graph.procedure and (embed or settings.signal == "text")]
        others = [Task(other, list(other.by_id), embedded(other, list(other.by_id)), []) for other in pooled]
        own = embedded(graph.procedure, graph.ids)
        return fit(graph.procedure, graph.ids, own, demonstrations, settings, other_tasks=others)


def reads_words(model: Model) -> bool:
    """Whether its ChronoFix needs words for each segment of a video."""
    return model.chronofix is not None and model.chronofix.settings["signal"] != "vision"
