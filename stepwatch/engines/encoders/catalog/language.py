"""The models that read text traces."""

from __future__ import annotations

from stepwatch.engines.encoders.catalog.spec import WEIGHTS_FILE, EncoderSpec

TOKENIZER_FILE = "tokenizer.json"
MOST_TOKENS = 192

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
    default_graphs=("sentences-fp32", "sentences-int8"),
    writer="stepwatch.engines.encoders.graphs.language:write_sentence_graph",
)

DEBERTA_NLI = EncoderSpec(
    name="deberta-nli",
    purpose="comparing text with its step",
    licence="MIT",
    repository="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision="6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    sha256_by_file={
        WEIGHTS_FILE: "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        TOKENIZER_FILE: "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
    },
    download_megabytes=378,
    default_graphs=("pairs-int8",),
    writer="stepwatch.engines.encoders.graphs.language:write_entailment_graph",
)

DEBERTA_NLI_LARGE = EncoderSpec(
    name="deberta-nli-large",
    purpose="judging a suspect line of text",
    licence="MIT",
    repository="MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    revision="b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    sha256_by_file={
        WEIGHTS_FILE: "c03cd208bf920b4fbbb182a0535859a566e8acc3477d2b536bf87b769978524b",
        TOKENIZER_FILE: "7aa118770f066a74530d161c7d0b994d0629cc0ff3a0df213f184192773f960a",
    },
    download_megabytes=879,
    default_graphs=("pairs-int8",),
    writer="stepwatch.engines.encoders.graphs.language:write_entailment_graph",
)

LAYERS_BY_NAME = {DEBERTA_NLI.name: 12, DEBERTA_NLI_LARGE.name: 24}
SPECS = MINILM, DEBERTA_NLI, DEBERTA_NLI_LARGE
