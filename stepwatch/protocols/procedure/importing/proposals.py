"""What a step's wording adds to it. Nothing that the document states outright is changed."""

from __future__ import annotations

import itertools
import re
from dataclasses import replace

from stepwatch.protocols.procedure.importing.branches import is_choice
from stepwatch.protocols.procedure.importing.limits import (
    BY_HAND_SECONDS,
    LONGEST_SECONDS,
    Limits,
    generous,
    is_attended,
    is_unattended,
    limits_from,
)
from stepwatch.protocols.procedure.importing.outline import Entry, Outline, Remark
from stepwatch.protocols.procedure.importing.wording import is_instruction, opening_verb
from stepwatch.protocols.procedure.model import Step
from stepwatch.protocols.procedure.problems import quoted

MOST_REPEATS = 10
# A step that is rightly not done, or that nobody can be seen to do, would be reported as skipped in every run.
NEED_NOT_BE_SEEN = {
    "it says so": re.compile(
        r"^\W*optional|[(\[]optional[)\]]\W*$|^(?:you (?:can|may|could|might)|alternatively)\b", re.I
    ),
    "it has a condition": re.compile(
        r"^(?:if|unless|otherwise)\b"
        r"|^(?:(?! and )[^.;,])*\b(?:if|where) (?:desired|needed|necessary|required|applicable|you like|you wish)\W*$",
        re.I,
    ),
    "it says what not to do": re.compile(
        r"^(?:do not|don['\u2019]t|never|avoid|be careful|take care not)\b[^.;]*\W*$", re.I
    ),
    "it is no action of its own": re.compile(r"^(?:(?:enjoy|repeat)\b[^.;]*|done|finished|bon app[eé]tit)\W*$", re.I),
}
STATEMENT = re.compile(r"\b(?:should|will|may|can|(?:is|are) (?:now )?(?:done|ready))\b", re.IGNORECASE)
REPEAT = re.compile(r"\brepeat (?:\w+ )?steps? (\d+)(?: ?(?:[-\u2013&]|to|through|and) ?(\d+))?\b(?! times)", re.I)


def with_proposals(steps: list[Step], outline: Outline) -> list[Step]:
    """`steps` are the outline's entries, one for one."""
    entries = outline.entries
    followers = [*(step.text for step in steps[1:]), ""]
    found = [_limits(*each) for each in zip(steps, entries, followers, strict=True)]
    seen = [index for index, limits in enumerate(found) if _is_seen(steps[index], limits) and not entries[index].branch]
    choices = _choice_names(steps, entries, found)
    repeated = {index for position in range(len(steps)) for index in _repeated_by(position, entries)}
    proposed = []
    for index, (step, entry, limits) in enumerate(zip(steps, entries, found, strict=True)):
        said = []
        if isinstance(limits, str):
            outline.remarks.append(Remark(entry.line, "note", f"no time limit for {quoted(step.text)}: {limits}"))
        elif limits:
            # A wait is timed by the steps around it, which cannot show whether its branch was taken.
            if limits.wait and (entry.branch or not (seen and seen[0] < index < seen[-1])):
                limits = limits._replace(least=None, wait=False)
            elif limits.wait and limits.open_ended and limits.least:
                limits = limits._replace(most=None)
            step = replace(step, min_seconds=limits.least, max_seconds=limits.most, wait=step.wait or limits.wait)
            bounds = [f"at {word} {n:g} s" for word, n in (("least", limits.least), ("most", limits.most)) if n]
            said += [f"{'a wait of ' * limits.wait}{' and '.join(bounds)}, from {quoted(limits.source)}"] * bool(bounds)
        if entry.choice in choices:
            step = replace(step, one_of=choices[entry.choice])
            said.append(f"one of {step.one_of}, because {entry.branch}")
        if "optional" not in entry.fields and not step.one_of and (why := _why_optional(step.text) or entry.branch):
            step = replace(step, optional=True)
            said.append(f"optional, because {why}")
        if index in repeated and "repeat" not in entry.fields:
            step = replace(step, repeat=(1, MOST_REPEATS))
            said.append(f"1 to {MOST_REPEATS} times, because the text says to repeat it")
        outline.remarks += [Remark(entry.line, "proposed", f"for {quoted(step.text)}: {what}") for what in said]
        proposed.append(step)
    return proposed


def _choice_names(steps: list[Step], entries: list[Entry], found: list[Limits | str | None]) -> dict[int | None, str]:
    """Only for the choices whose every member will be seen, and of which the document says nothing outright."""
    doubtful = {
        entry.choice
        for step, entry, limits in zip(steps, entries, found, strict=True)
        if not _is_seen(step, limits) or entry.fields.keys() & {"optional", "one_of", "after"}
    }
    taken = {name for step in steps for name in (step.id, step.one_of)}
    names = (name for number in itertools.count(1) if (name := f"choice-{number}") not in taken)
    choices = dict.fromkeys(entry.choice for entry in entries if entry.choice is not None)
    return {choice: next(names) for choice in choices if choice not in doubtful}


def _is_seen(step: Step, limits: Limits | str | None) -> bool:
    waits = isinstance(limits, Limits) and limits.wait
    return step.visible and not (waits or step.optional or _why_optional(step.text))


def _limits(step: Step, entry: Entry, following: str) -> Limits | str | None:
    if step.min_seconds or step.max_seconds:
        return None
    worded = limits_from(step.text, following)
    if "wait" in entry.fields and isinstance(worded, Limits) and worded.wait:  # the document says that it is none
        worded = worded._replace(least=None, wait=False)
    if entry.usual_seconds and not isinstance(worded, Limits) and 0 < max(entry.usual_seconds) <= LONGEST_SECONDS:
        low, high = entry.usual_seconds
        least, most = generous(low, high, rough=True)
        # The column may count time in which nothing is to be seen, such as glue drying.
        seen_throughout = is_attended(step.text, low) or (low <= BY_HAND_SECONDS and not worded)
        return Limits(least if seen_throughout and not is_unattended(step.text) else None, most, "its duration")
    return worded


def _why_optional(text: str) -> str | None:
    text = text[:1000]
    why = next((why for why, pattern in NEED_NOT_BE_SEEN.items() if pattern.search(text)), None)
    if not why and is_choice(text) and len(text.split()) < 7:
        return "it only announces a choice"
    sentences = re.split(r"[.!;] | \(", text)
    if not why and STATEMENT.search(sentences[0]) and not any(map(is_instruction, re.split(r"[.!;,:] | and ", text))):
        return "it describes, and asks for nothing"
    return why


def _repeated_by(position: int, entries: list[Entry]) -> range:
    text = entries[position].text
    if named := REPEAT.search(text):
        places = {entry.number.split(" ")[-1] or str(n + 1): n for n, entry in enumerate(entries[:position])}
        if named[1] in places:
            return range(places[named[1]], places.get(named[2] or named[1], position) + 1)
    if opening_verb(text) == "repeat":
        return range(max(position - 1, 0), position)
    return range(position, position + bool(re.search(r"\b[Rr]epeat\b", text)))
