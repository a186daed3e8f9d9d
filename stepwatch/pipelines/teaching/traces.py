"""Teaching from text traces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from stepwatch.engines.actions import actions_of_lines
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.traces.teaching import teach_traces, untaught_model
from stepwatch.pipelines.methods import CHRONOFIX
from stepwatch.pipelines.sources.traces import read_trace
from stepwatch.pipelines.teaching.options import Labels, Options, Teaching
from stepwatch.protocols.procedure import Procedure

SHORTEST_FOUND = 0.01  # seconds: in a file of step times, an end must be after its start


def teach_text(procedure: Procedure, sources: Sequence[str], labels: Labels, options: Options) -> Teaching:
    settings = options.method.text_settings()
    graph, traces = StepGraph(procedure, list(procedure.by_id)), [read_trace(source) for source in sources]
    untaught = untaught_model(graph, settings.representation, options.budget)
    model, coaching, labelled = teach_traces(untaught, graph, traces, labels)
    if options.method.name == CHRONOFIX:
        shown = [
            (actions_of_lines(lines, settings), [segment.step for segment in segments])
            for lines, segments in zip(traces, labelled, strict=True)
        ]
        model = replace(model, chronofix=options.method.fit(graph, shown, settings))
    found = {
        source: [replace(segment, end=max(segment.end, segment.start + SHORTEST_FOUND)) for segment in segments]
        for source, segments, given in zip(sources, labelled, labels, strict=True)
        if given is None
    }
    return Teaching(model, coaching, found)
