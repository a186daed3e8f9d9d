import re
import shutil
import sys
from pathlib import Path

import pytest

import stepwatch
from tests.commands.harness import PATIENCE, printed
from tests.videos import make_video, truncate

MAIN_JOB = """
import sys, stepwatch
stepwatch.teach("procedure.yaml", "v.mp4", "m.model", fps=2)
stepwatch.debrief(stepwatch.run("procedure.yaml", "v.mp4", model="m.model").run)
print(*sys.modules)
"""


def test_it_does_what_the_commands_do(cli, world):
    teaching = stepwatch.teach(world.procedure, world.folder.glob("demo?.npz"), "m.model")
    assert [step.grade for step in teaching.coaching.steps] == ["reliable"] * 4
    events = []
    report = stepwatch.run(world.procedure, world.skipped, model="m.model", db="own.db", on_event=events.append)
    assert [finding.id for finding in report.findings] == ["deletion:fill"]
    assert [events[-1].report] == printed(cli("report", "--db", "own.db", "--json")) == [report.to_dict()]
    assert stepwatch.debrief(report.run, db="own.db", confirm="fill").verdict == "conforms"


@pytest.mark.parametrize(("finished", "skipped"), [(True, ["close", "wipe"]), (False, [])])
def test_a_follower_is_stopped_and_used_again(world, finished, skipped):
    def stop_after_two_steps(event):
        if event.type == "step_completed" and event.step == "fill":
            follower.stop(finished=finished)

    with stepwatch.Follower(world.procedure, model=world.model, on_event=stop_after_two_steps) as follower:
        assert [finding.step for finding in follower.run(world.lingering).findings] == skipped
        assert follower.run(world.skipped).status == "finished"


def test_a_broken_run_carries_its_report(demo):
    video = truncate(Path(shutil.copy(demo.folder / "demo1.mp4", ".")), 0.1)
    with pytest.raises(stepwatch.BrokenRunError, match="truncated") as broken:
        stepwatch.run(demo.procedure, video, model=demo.model)
    with stepwatch.Store("runs.db") as store:
        assert list(store.reports()) == [broken.value.report]


def test_every_public_name_is_there():
    assert [getattr(stepwatch, name).__name__ for name in stepwatch.__all__] == stepwatch.__all__


def test_the_main_job_never_imports_pytorch(start):
    Path("procedure.yaml").write_text("steps: [{text: Begin}, {text: End}]")
    make_video("v.mp4", seconds=2)
    output, errors = start(command=[sys.executable, "-c", MAIN_JOB]).communicate(timeout=PATIENCE)
    assert {"onnxruntime", "torch", "transformers"}.intersection(output.split()) == {"onnxruntime"}, errors


def test_the_documented_example(demo, capsys):
    Path("demo").symlink_to(demo.folder)
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert capsys.readouterr().out.splitlines() == [str(["reliable"] * 5), "deviated ['deletion:battery']", "2 []"]
