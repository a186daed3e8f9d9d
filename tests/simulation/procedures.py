"""Procedures to simulate."""

from pathlib import Path

from hypothesis import strategies as st

from stepwatch.protocols.procedure import Procedure, Step, read_procedure

EXAMPLES = Path(__file__).parents[2] / "examples"
BICYCLE = EXAMPLES / "bicycle" / "procedure.yaml"
STAINING = EXAMPLES / "staining.yaml"
VERBS = "Tighten", "Wipe", "Check", "Paint", "Label", "Fit", "Measure"
THINGS = "hinge", "flange", "gasket", "pulley", "spindle", "valve", "bracket", "nozzle", "lever", "dial", "strap", "cog"


def chain(*texts, name="Chain"):
    return Procedure(name, tuple(Step(id=f"s{n}", text=t, after=(f"s{n - 1}",) * (n > 0)) for n, t in enumerate(texts)))


def bicycle():
    return read_procedure(BICYCLE)


@st.composite
def graphs(draw, *, plain=False):
    """Unless `plain`, with optional steps, repeats, a pair of alternatives, waits and confirmations."""
    steps = []
    count = draw(st.integers(1, len(THINGS)))
    pair = -2 if plain else draw(st.integers(-2, count - 2))
    for n in range(count):
        after = (
            tuple(f"s{k}" for k in sorted(draw(st.sets(st.integers(max(n - 3, 0), n - 1), max_size=2)))) if n else ()
        )
        fields = {}
        if pair >= 0 and n in (pair, pair + 1):
            fields, after = {"one_of": "either"}, steps[pair].after if n > pair else after
        elif not plain:
            waiting = {"wait": True, "min_seconds": 300, "max_seconds": 900}
            choices = [{}, {}, {}, {"optional": True}, {"repeat": (2, 3)}, {"confirm": "person"}, {"closing": True}]
            fields = draw(st.sampled_from([*choices, waiting]))
        steps.append(Step(id=f"s{n}", text=f"{draw(st.sampled_from(VERBS))} the {THINGS[n]}", after=after, **fields))
    return Procedure("Graph", tuple(steps))
