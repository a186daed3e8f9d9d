"""The models that read text traces."""

from __future__ import annotations

from stepwatch.engines.encoders.catalog.spec import WEIGHTS_FILE, EncoderSpec

TOKENIZER_FILE = "tokenizer.json"

MINILM = EncoderSpec(
    name="minilm",
    purpose="matching text to steps",
    licence="Apache-2.0",
    repository="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    sha256_by_file={
        WEIGHTS_FILE: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        TOKENIZER_FILE: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
    download_megabytes=91,
    default_graphs=("sentences-fp32",),
    writer="stepwatch.engines.encoders.graphs.language:write_sentence_graph",
)

SPECS: tuple[EncoderSpec, ...] = (MINILM,)
