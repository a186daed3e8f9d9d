import pytest

from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.procedure import MAX_STEPS, read_procedure

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))

BAD_STEPS = [
    ("{text: Close, after: [opne]}", "unknown id 'opne' in after; the nearest is 'open'"),
    ("{text: Close, after: 'open, shut'}", "write several as [a, b]"),
    ("{text: Close, after: null}", "write `after: []`"),
    ("{text: Close, after: {a: b}}", "after must be an id or a list"),
    ("{text: Close, after: close}", "close -> close"),
    ("{id: open, text: Again}", "duplicate id 'open', first used on line 2"),
    ("{text: a, text: b}", "duplicate key 'text'"),
    ("{text: a, optinal: true}", "unknown key 'optinal'; did you mean 'optional'?"),
    ("Add salt: two pinches", "Quote text that holds a colon"),
    ("{text: Stir, then pour}", "'then pour' has no value. Inside { } a comma ends a value"),
    ("{text: Stir, wait}", "a comma ends a value"),
    ("{text: a, min_seconds: 2,5}", "write decimals as 2.5"),
    ("{id: a}", "no `text`"),
    ("{text: ' '}", "text is empty"),
    ("{text: [a]}", "text must be text, not a list"),
    ('"\\e[2J"', "control character '\\x1b'"),
    ("!urgent Close", "for a tag"),
    ("[a, b]", "a step must be text or a mapping"),
    ("", "not nothing"),
    ("{[a]: b}", "a key must be a word"),
    ("{<<: a}", "merges mappings"),
    ("{text: a, optional: maybe}", "optional must be true or false, not 'maybe'"),
    ("{text: a, confirm: true}", "person or device"),
    ("{text: a, repeat: [3, 2]}", "min (3) above its max (2)"),
    ("{text: a, repeat: [1, 2, 3]}", "a number or [min, max]"),
    ("{text: a, repeat: 1.5}", "whole number"),
    ("{text: a, repeat: 1001}", "from 1 to 1000"),
    ("{text: a, repeat: [0, 2]}", "optional: true"),
    ("{text: a, min_seconds: 5, max_seconds: 2}", "min_seconds (5) is above max_seconds (2)"),
    ("{text: a, max_seconds: 0}", "above 0"),
    *[(f"{{text: a, min_seconds: {bad}}}", "number of seconds") for bad in [".nan", "NaN", "inf", "-1", "1:30", "[1]"]],
    ("{text: a, wait: true}", "a wait needs min_seconds or max_seconds"),
    ("{text: a, one_of: way}", "has only this step"),
    ("{text: a, one_of: open}", "also the id of the step on line 2"),
    ("&self [*self]", "no finished anchor"),
    ("text: Note: this", "not valid YAML"),
    pytest.param("[" * 50 + "]" * 50, "nested more than", id="deep"),
]
BAD_FILES = [
    ("# nothing\n", 1, "no steps"),
    ("name: x\nsteps: []", 2, "no steps"),
    ("name: x", 1, "no steps"),
    ("- a", 1, "a mapping with `name` and `steps`"),
    ("steps: a", 1, "steps must be a list"),
    ("name: x\nstep: [a]", 2, "did you mean 'steps'?"),
    ("steps: [a]\n---\nsteps: [b]", 3, "second YAML document"),
    ("steps:\n- {text: a\n- b\n- c: d", 4, "begins on line 2"),
    ("steps:\n- a\n- prüfen".encode("latin-1"), 3, "UTF-8"),
    ("steps:\n- z\n- {text: a, after: c}\n- b\n- c", 3, "a cycle, each step needed before the next: a -> b -> c -> a"),
    ("steps:\n- {text: a, one_of: g}\n- b\n- {text: c, one_of: g}", 4, "'c' comes after its own alternative 'a'"),
    ("steps:\n- {text: a, one_of: glue}\n- {text: b, one_of: gleu}", 2, "did you mean 'gleu'?"),
    pytest.param("steps:\n" + "- a\n" * (MAX_STEPS + 1), MAX_STEPS + 2, f"the most is {MAX_STEPS}", id="long"),
    pytest.param(ALIAS_BOMB, 7, "aliases expand", id="bomb"),
]


@pytest.mark.parametrize(("step", "cause"), BAD_STEPS)
def test_a_bad_step(read, step, cause):
    with pytest.raises(ProcedureError, match=r"task\.yaml:3: ") as raised:
        read(f"steps:\n- {{id: open, text: Open}}\n- {step}")
    assert cause in str(raised.value)


@pytest.mark.parametrize(("content", "line", "cause"), BAD_FILES)
def test_a_bad_file(read, content, line, cause):
    with pytest.raises(ProcedureError, match=rf"task\.yaml:{line}: ") as raised:
        read(content)
    assert cause in str(raised.value)


def test_an_oversized_file(read):
    with pytest.raises(ProcedureError, match="too large"):
        read("steps: [a]\n#" + " " * 1_000_000)


def test_a_folder(tmp_path):
    with pytest.raises(ProcedureError, match="Is a directory"):
        read_procedure(tmp_path)
