"""The commands by purpose, for `stepwatch --help`, which so has no need to import any of them."""

CONTENTS = {
    "Getting started": {
        "demo": "Teach and follow a synthetic workbench",
        "doctor": "Say what this machine has, and what fixes each gap",
        "models": "List, prepare and remove the pretrained models",
        "bench": "Measure how fast this machine is",
    },
    "Teaching": {
        "import": "Make a procedure from instructions that you have",
        "check": "Show a procedure as understood",
        "teach": "Teach a procedure from demonstrations",
        "rehearse": "Forecast which mistakes a model would catch",
    },
    "Following and debriefing": {
        "run": "Follow videos, cameras or text traces, and debrief them",
        "listen": "Print events as they are published",
        "report": "Show or export a stored run's report, or list every run",
        "debrief": "Work a stored run out again",
        "ask": "Answer a question about a stored run",
        "compare": "Compare runs, and name the odd one out",
        "ui": "Serve the browser's pages, with no station",
    },
    "Keeping a station": {
        "init": "Write a station's file",
        "serve": "Run a station",
        "ctl": "Control a running station",
        "keys": "Make the keys that let other machines in",
        "backup": "Copy the database",
        "restore": "Put a backup in the database's place",
        "forget": "Delete runs for good",
    },
    "Measuring": {
        "evaluate": "Score stepwatch on labelled runs",
        "simulate": "Make up runs with mistakes",
        "rubric": "Have a suite's mistakes rated, and score the ratings",
        "audit": "Measure how far a vision-language model can be trusted",
    },
}
