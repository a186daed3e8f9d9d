"""What looks files bring from the models that made them: a way of seeing, and whatever was learnt from pictures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from stepwatch.engines.advice.model import Advice
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Area, FrameModel, Pictures
from stepwatch.engines.states.model import StateModel
from stepwatch.engines.teaching.matching import present_ids
from stepwatch.pipelines.methods import CHRONOFIX, Method
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.video import DEFAULT_FPS, Eye
from stepwatch.pipelines.teaching.looks import is_looks, read_looks
from stepwatch.pipelines.teaching.options import Options
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure

NEEDS_VIDEO = "That takes pictures: teach again with a video among the demonstrations."
POOL_LOST = "The earlier model's ChronoFix had a pool of other procedures. Give --pool again to keep it."


class Heritage:
    """With no looks file among the sources, it is empty and changes nothing."""

    def __init__(self, procedure: Procedure, sources: Sequence[str], options: Options) -> None:
        self.looks = {source: read_looks(source) for source in sources if is_looks(source)}
        self.videos = [source for source in sources if not is_looks(source) and not is_features(source)]
        self._procedure, self.options = procedure, options
        self._models = list(self.looks.values())
        self.first = self._models[0] if self._models else None
        if self.first:
            self._refuse_disagreement(sources)
            if (earlier := options.earlier) and _way_of_seeing(earlier) == _way_of_seeing(self.first):
                self._models.insert(0, earlier)
            self.options = self._followed(options, self._models[0])

    def _refuse_disagreement(self, sources: Sequence[str]) -> None:
        assert self.first
        seen, sight = f"{_name(self.first)} was seen {_way_of_seeing(self.first)}", self.first.sight
        for other in self.looks.values():
            if _way_of_seeing(other) != _way_of_seeing(self.first):
                raise ModelError(f"{seen}, but {_name(other)} {_way_of_seeing(other)}; they cannot be taught together")
            if other.sight:
                Eye.taught_with(other.sight)  # refuses another checkpoint
        if any(map(is_features, sources)) if sight else self.videos:
            raise ModelError(f"{seen}, so the other demonstrations must be {'video' if sight else '.npz features'}")
        if sight:
            for option, given, usual, theirs in (
                ("encoder", self.options.encoder, None, sight.encoder),
                ("area", _shares(self.options.area), _shares(Area()), _shares(sight.area)),
                ("fps", f"{self.options.fps:g}", f"{DEFAULT_FPS:g}", f"{1 / self.first.interval:g}"),
            ):
                if given not in (usual, theirs):
                    raise ModelError(
                        f"{seen}, and has no video to be seen again with the {option} {given}; leave out one of the two"
                    )

    @staticmethod
    def _followed(options: Options, model: FrameModel) -> Options:
        if model.sight:
            options = replace(options, encoder=model.sight.encoder, area=model.sight.area, fps=1 / model.interval)
        if model.chronofix and options.method.name in (None, CHRONOFIX):
            usual = asdict(Settings(signal="vision"))
            changed = {key: value for key, value in model.chronofix.settings.items() if value != usual[key]}
            assignments = [*(_assignment(*each) for each in changed.items()), *options.method.assignments]
            options = replace(options, method=Method(CHRONOFIX, assignments, options.method.pool))
        return replace(options, states=options.states or bool(model.states and model.states.proposed_from))

    def light(self) -> list[Sequence[float]]:
        """The brightness and the contrast that each of the looks' models went by."""
        return [(model.sight.brightness, model.sight.contrast) for model in self.looks.values() if model.sight]

    def pictures(self) -> Pictures:
        steps = {
            ids[step]: jpeg
            for model, ids in reversed(list(self._earlier()))
            for step, jpeg in model.pictures.steps.items()
            if step in ids
        }
        return Pictures(steps, next(filter(None, (model.pictures.view for model in self._models)), None))

    def states(self) -> StateModel | None:
        for model, ids in self._earlier():
            if model.states:
                changes = [[ids.get(step, ""), *effect] for step, *effect in model.states.changes]
                return replace(model.states, changes=changes)
        return None

    def advice(self, graph: StepGraph) -> Advice | None:
        """The VLM's trials whose words still hold."""
        for model, ids in self._earlier():
            if advice := model.advice:
                checks, drawn = {}, []
                for old, trial in advice.checks.items():
                    if ids.get(old) in graph.index:
                        step = self._procedure.by_id[ids[old]]
                        if old in advice.drawn and not step.check and step.text == model.taught_texts[old]:
                            drawn.append(step.id)
                        if step.id in drawn or trial["question"] == step.check:
                            checks[step.id] = trial
                return replace(advice, checks=checks, drawn=drawn)
        return None

    def losses(self, model: FrameModel, graph: StepGraph) -> Iterator[str]:
        """What the new model lacks, for want of video."""
        if not self.first:
            return
        earlier, advice, listed = self._models[0], model.advice, self.options.wording.listed
        had_pool = earlier.chronofix and len(earlier.chronofix.means) > len(earlier.chronofix.step_ids)
        if had_pool and model.chronofix and not self.options.method.pool:
            yield POOL_LOST
        if not model.sight:
            return
        if self.options.pictures and (lacking := [step for step in graph.ids if step not in model.pictures.steps]):
            yield f"There is no picture of: {listed(lacking)}. {NEEDS_VIDEO}"
        if self.videos:
            return
        if untried := [step.id for step in graph.steps if step.check and not (advice and step.id in advice.checks)]:
            yield f"These steps' checks were not tried, and will make no findings: {listed(untried)}. {NEEDS_VIDEO}"
        grounded = advice and advice.grounding and advice.grounded == [step.text for step in graph.steps]
        if (self.options.vlm or (advice and advice.grounding)) and not grounded:
            yield f"The VLM was not tried on these steps, so its opinion of the step is not used. {NEEDS_VIDEO}"

    def _earlier(self) -> Iterator[tuple[FrameModel, dict[str, str]]]:
        """The one that counts most comes first, each with its steps' present ids."""
        for model in self._models:
            with suppress(ModelError):  # nothing of it holds for steps that have been written anew
                yield model, present_ids(model, self._procedure)[0]


def _name(looks: FrameModel) -> str:
    assert looks.shown
    return looks.shown[0].name


def _way_of_seeing(model: FrameModel) -> str:
    if not model.sight:
        return f"as features of width {len(model.scorer.centre)}"
    return f"by {model.sight.encoder} in the area {_shares(model.sight.area)} at {1 / model.interval:g} fps"


def _shares(area: Sequence[float]) -> str:
    return ",".join(f"{share:g}" for share in area)


def _assignment(key: str, value: object) -> str:
    rule = Settings.__dataclass_fields__[key].metadata["rule"]
    return f"{key}={rule.unset if value is None else value}"
