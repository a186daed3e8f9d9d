"""The models that turn speech into text. They are the English ones, since steps are matched in English."""

from __future__ import annotations

from stepwatch.engines.encoders.catalog.spec import WEIGHTS_FILE, EncoderSpec

TOKENIZER_FILE = "tokenizer.json"
GENERATION_FILE = "generation_config.json"
DEFAULT_SIZE = "base"


def graph_names(precision: str) -> tuple[str, str]:
    return f"encoder-{precision}", f"decoder-{precision}"


def _whisper(size: str, purpose: str, *, megabytes: int, revision: str, weights: str, generation: str) -> EncoderSpec:
    return EncoderSpec(
        name=f"whisper-{size}",
        purpose=purpose,
        licence="Apache-2.0",
        repository=f"openai/whisper-{size}.en",
        revision=revision,
        sha256_by_file={
            WEIGHTS_FILE: weights,
            GENERATION_FILE: generation,
            TOKENIZER_FILE: "5eb60cec1e77aeeb6869a2bb5a8e01a84c3fe5d072d75369343021fe6f5310d0",
        },
        download_megabytes=megabytes,
        alternative=size != DEFAULT_SIZE,
        default_graphs=graph_names("int8"),
        writer="stepwatch.engines.encoders.graphs.whisper:write_graph",
    )


WHISPER_TINY = _whisper(
    "tiny",
    "speech, on a slow processor",
    megabytes=153,
    revision="87c7102498dcde7456f24cfd30239ca606ed9063",
    weights="db59695928ded6043adaef491a53ef4e12da9611184d77c53baa691a60b958ad",
    generation="38744c19d5cede6ff4dab5079c6d6ddc02ca726960bbef208fb602ad5a030eab",
)
WHISPER_BASE = _whisper(
    "base",
    "speech",
    megabytes=293,
    revision="911407f4214e0e1d82085af863093ec0b66f9cd6",
    weights="d4dd5542fd6a1d35639e21384238f3bfe6c557c849d392b5905d33ee29e71db5",
    generation="c5750f05d94777579e00ce26ef65e5d87c108439f90e3ac519df2587b9d5d41f",
)
WHISPER_SMALL = _whisper(
    "small",
    "speech in noise, on a fast processor",
    megabytes=969,
    revision="e8727524f962ee844a7319d92be39ac1bd25655a",
    weights="6014ac49b506df900f66f4aca6b0801eed7245594ace97bcaf73e0ae5b863066",
    generation="aad4e18c0fb1d063c5b38b4080cec3c4c8cdfff95e1de4797013470654a5a72a",
)

DEFAULT_WHISPER = f"whisper-{DEFAULT_SIZE}"
SPECS = WHISPER_TINY, WHISPER_BASE, WHISPER_SMALL
