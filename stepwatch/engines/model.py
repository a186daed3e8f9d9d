"""Everything that is known about following one procedure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from stepwatch.engines.advice.model import Advice
from stepwatch.engines.appearance.familiarity import Familiarity
from stepwatch.engines.appearance.scorer import Scorer
from stepwatch.engines.appearance.stillness import Stillness
from stepwatch.engines.arrays import Flags, Floats, Ints
from stepwatch.engines.chronofix.model import ChronoFix
from stepwatch.engines.habits import Habits, Visit
from stepwatch.engines.states.model import StateModel
from stepwatch.protocols.line import Line

RECOGNISABLE = 0.2
OFTEN_MISSED = 0.3


class Area(NamedTuple):
    """The part of the picture that is looked at, in shares of its width and height."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0


@dataclass(frozen=True)
class Sight:
    """How frames became vectors. Precision and back end are left out, since they do not change the space."""

    encoder: str
    checkpoint: str
    preprocessing: str
    area: Area
    brightness: float  # the dimmest and the flattest that the demonstrations' frames ordinarily were
    contrast: float


@dataclass(frozen=True)
class Trust:
    """How far findings can be believed, as measured on demonstrations that were left out of the teaching."""

    budget: float  # false findings that a correct run may bring
    threshold: float  # the confidence that a finding needs
    live_threshold: float
    miss_chance: Floats  # [N] that a step which was done goes unseen
    phantom_chance: Floats  # [N] that a step seems to be done again, and was not
    recognised: Floats  # [N] the share of each step's time in which it was recognised by its look alone
    separation: float  # as in `Sharpness`; zero where it was not measured

    @property
    def verifiable(self) -> Flags:
        """[N] whether the camera knows a step well enough for anything to be held against it."""
        return (self.recognised >= RECOGNISABLE) & (self.miss_chance < OFTEN_MISSED)


@dataclass(frozen=True)
class Held:
    """A demonstration, as a model remembers it."""

    name: str  # never a path
    times: Floats  # [T]
    views: Floats  # [V, T, D] unit vectors in half precision: the frames as they were, and then moved and relit
    visits: Sequence[Visit]
    found: bool = False  # it came with no step times
    lines: Sequence[Line] = ()  # its words, only where ChronoFix reads them


@dataclass(frozen=True)
class Pictures:
    """JPEGs from the demonstrations."""

    steps: dict[str, bytes] = field(default_factory=dict)  # the work area as each step ends
    view: bytes | None = None  # a whole frame, for aiming the camera again


@dataclass(frozen=True, kw_only=True)
class Model:
    procedure: str
    step_ids: tuple[str, ...]  # the followed steps, in the order of every array here
    taught_texts: dict[str, str]  # the text of each step of the procedure at the time, followed or not
    habits: Habits
    trust: Trust
    chronofix: ChronoFix | None = None  # where that method, and not ours, makes the findings
    advice: Advice | None = None

    @property
    def taught(self) -> bool:
        return self.habits.demonstrations > 0


@dataclass(frozen=True, kw_only=True)
class FrameModel(Model):
    sight: Sight | None  # None where it was taught on embeddings computed elsewhere
    interval: float  # seconds between observations
    first_phase: Ints
    scorer: Scorer
    familiarity: Familiarity | None  # None where it knows only the steps' texts
    stillness: Stillness
    states: StateModel | None = None
    shown: Sequence[Held] | None = None  # None in an older model, and past a limit on their size
    pictures: Pictures = field(default_factory=Pictures)


@dataclass(frozen=True, kw_only=True)
class TraceModel(Model):
    """It follows every step, since a line can tell of a wait too."""

    representation: str
