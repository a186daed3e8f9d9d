"""VLMs whose faults are known, and demonstrations whose pictures tell their time."""

import json
import re

import numpy as np

from tests.advice.scripted import STEPS
from tests.videos import make_video, time_shown

SECONDS = 2.5  # of each step
TEXTS = [f"Do {step}" for step in STEPS]


def make_demonstrations(folder, count=4):
    paths = [make_video(folder / "demo0.mp4", seconds=10.5, fps=8, size=(64, 48))]
    paths += [folder / f"demo{number}.mp4" for number in range(1, count)]
    for path in paths:
        path.write_bytes(paths[0].read_bytes())
        rows = "".join(f"{k * SECONDS},{(k + 1) * SECONDS},{step}\n" for k, step in enumerate(STEPS))
        path.with_suffix(".csv").write_text(f"start,end,step\n{rows}")
    return paths


def step_in(picture):
    return TEXTS[min(int(time_shown(picture) / SECONDS), len(TEXTS) - 1)] if picture.any() else None


class Examinee:
    """Gives `sight` nats to each option that names the first picture's step, and `leaning` nats to the first letter."""

    def __init__(self, sight=0.0, leaning=0.0, identity="tried"):
        self.sight, self.leaning, self.identity, self.prompts = sight, leaning, identity, []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    def logits(self, pictures, prompt, answers):
        options = re.findall(r"^[A-H]\. (.*)", prompt, re.MULTILINE) or answers
        seen = json.dumps(step_in(pictures[0])) if pictures else "null"
        return [self.sight * (seen in option) + self.leaning * (not k) for k, option in enumerate(options)]

    def choose(self, pictures, choices):
        self.prompts += [prompt for prompt, _ in choices]
        raised = [np.exp(np.array(self.logits(pictures, *choice), float)) for choice in choices]
        return [each / each.sum() for each in raised]

    def write(self, pictures, prompt, **options):
        if "in common" in prompt:
            return "1. Both are red.\n2. Both are blue."
        seen = self.sight > 0 and pictures and step_in(pictures[0])
        return f"The person is doing {seen.split()[1]}." if seen else "The person is waving a hand."


class Describer(Examinee):
    """Says what it sees, and always picks the first letter."""

    def logits(self, pictures, prompt, answers):
        return [not k for k in range(len(answers))]


class Following(Examinee):
    """Picks whatever `rule(pictures, prompt, option)` holds of."""

    def __init__(self, rule):
        super().__init__()
        self.rule = rule

    def logits(self, pictures, prompt, answers):
        options = re.findall(r"^[A-H]\. (.*)", prompt, re.MULTILINE) or answers
        return [5.0 * self.rule(pictures, prompt, option) for option in options]
