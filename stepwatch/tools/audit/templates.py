"""Questions about time, in four languages. A model wrote them, and no native speaker has checked them.

Only the frame is translated. A step's text goes in as it was written, in quotation marks.
"""

from __future__ import annotations

from typing import NamedTuple

from stepwatch.engines.vlm.groundings.asking import BY_LETTER
from stepwatch.tools.audit.items import Language


class Templates(NamedTuple):
    questions: dict[str, tuple[str, str]]  # each with its paraphrase
    finished: str
    ongoing: str
    instruction: str


TEMPLATES: dict[Language, Templates] = {
    "en": Templates(
        {
            "before": ("What had the person done just before starting {}?", "What came right before {}?"),
            "after": ("What did the person do right after finishing {}?", "Once {} was over, what came next?"),
            "while": ("What else was the person doing during {}?", "What went on at the same time as {}?"),
            "picture": ("What was the person doing in picture {}?", "What was going on as picture {} was taken?"),
            "last": ("How does the latest step stand in the last picture?", "Where has the work got to at the end?"),
        },
        "Finished {}",
        "Was still doing {}",
        BY_LETTER,
    ),
    "it": Templates(
        {
            "before": ("Che cosa aveva fatto la persona subito prima di {}?", "Che cosa ha preceduto {}?"),
            "after": ("Che cosa ha fatto la persona subito dopo {}?", "Una volta concluso {}, che cosa è seguito?"),
            "while": ("Che altro faceva la persona durante {}?", "Che cosa avveniva insieme a {}?"),
            "picture": ("Che cosa faceva la persona nella foto {}?", "Che cosa avveniva al momento della foto {}?"),
            "last": ("A che punto è l'ultimo passo nell'ultima foto?", "Dove è arrivato il lavoro alla fine?"),
        },
        "Ha finito {}",
        "Stava ancora facendo {}",
        "Rispondi con la lettera.",
    ),
    "ru": Templates(
        {
            "before": ("Что человек сделал прямо перед шагом {}?", "Что предшествовало шагу {}?"),
            "after": ("Что человек сделал сразу после шага {}?", "Что последовало за шагом {}?"),
            "while": ("Что ещё человек делал во время шага {}?", "Что шло параллельно шагу {}?"),
            "picture": ("Что человек делал на снимке {}?", "Что происходило в момент снимка {}?"),
            "last": ("Как далеко зашёл последний шаг на последнем снимке?", "До чего дошла работа в конце?"),
        },
        "Выполнил {}",
        "Ещё выполнял {}",
        "Ответьте буквой.",
    ),
    "ja": Templates(
        {
            "before": ("{}を始める直前に、何をしましたか。", "{}のすぐ前の作業は何でしたか。"),
            "after": ("{}を終えた直後に、何をしましたか。", "{}の次の作業は何でしたか。"),
            "while": ("{}の間、ほかに何をしていましたか。", "{}と同時に何が行われていましたか。"),
            "picture": ("{}枚目の写真で、何をしていましたか。", "{}枚目を撮った時、何が行われていましたか。"),
            "last": ("最後の写真で、最後の手順はどうなっていますか。", "作業は最後にどこまで進みましたか。"),
        },
        "{}を終えた",
        "{}をしていた",
        "記号で答えてください。",
    ),
}
