"""The one exception tree. Each message is whole: the command line prints it and nothing else."""

from stepwatch.protocols.report import Report


class StepwatchError(Exception):
    """Base of every error that stepwatch raises on purpose."""


class ProcedureError(StepwatchError):
    """A procedure cannot be read, or contradicts itself."""


class SourceError(StepwatchError):
    """A video, camera, feature file or step-time file cannot be used."""


class BrokenRunError(SourceError):
    """A source broke off in the middle of a run. What was seen until then is stored, and debriefed in `report`."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


class EncoderError(StepwatchError):
    """An encoder cannot be prepared or loaded."""


class VlmError(StepwatchError):
    """The vision-language model cannot be loaded, or gave no answer in time."""


class ModelError(StepwatchError):
    """A taught model cannot be made or read, or does not fit its procedure or source."""


class StorageError(StepwatchError):
    """The database cannot be used, or lacks what was asked for."""


class NotFoundError(StorageError):
    """There is no run, picture, lesson or task of that name."""


class ComparisonError(StepwatchError):
    """Runs cannot be compared: they are too few or too many, or of different procedures."""


class WireError(StepwatchError):
    """Events cannot be published or received."""


class StationError(StepwatchError):
    """A station cannot be configured or started, or refuses a command."""
