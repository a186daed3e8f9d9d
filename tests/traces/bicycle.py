"""The example procedure, with each step retold in other words."""

from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "bicycle"
PROCEDURE = EXAMPLE / "procedure.yaml"
RETOLD = {
    "wheel": "He takes the front wheel off the bike.",
    "lever": "One side of the tyre is levered off the rim with a plastic tyre lever.",
    "old": "Pulled out the old inner tube.",
    "thorns": "The inside of the tyre was checked for thorns.",
    "new": "He puts the new inner tube in the tyre.",
    "seat": "The tyre is pushed back onto the rim.",
    "pump": "Inflated the tyre to sixty psi.",
    "refit": "The front wheel is fitted back on the bike.",
    "brake": "He tests the front brake.",
}
STEPS = list(RETOLD)


def edited(**changes):
    """The steps in order, with each named one replaced by the given entries."""
    return [entry for step in STEPS for entry in changes.get(step, [step])]
