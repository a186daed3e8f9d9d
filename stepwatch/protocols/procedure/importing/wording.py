"""What English wording shows about a line: whether it is an instruction, and what a heading stands over."""

from __future__ import annotations

import re
from typing import Literal


def vocabulary(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Work that goes on only while somebody does it.
ATTENDED = vocabulary("""agitate beat blend breathe brush buff crank flush gargle grind hold inhale invert knead lather
    mash massage mix pinch polish press pulse pump rinse rub sand scrub shake spray squeeze stir stretch swab swirl
    swish toss vortex wash whip whisk wipe""")
# Work that goes on by itself. More of the first kind does no harm.
OPEN_ENDED = vocabulary(
    "allow chill cool cure dry freeze leave let marinate pause refrigerate rest sit soak stand wait"
)
UNATTENDED = OPEN_ENDED | vocabulary("""autoclave bake block boil braise broil centrifuge cook digest ferment grill heat
    incubate infuse microwave poach proof rise roast simmer spin steam steep sterilise sterilize""")
VERBS = (ATTENDED | UNATTENDED) | vocabulary("""add adjust align apply arrange ask aspirate assemble attach bend bring
    brown calculate calibrate call chop clamp clean clear click close coat collect combine confirm connect continue
    count cover crack crimp cut decant detach dice dilute dip discard disconnect disinfect dispose dissolve divide do
    drain drill drizzle drop elute empty ensure enter examine fasten fetch fill filter find finish fit fix flip fold fry
    garnish gather get glue grab grate grease identify inject insert inspect install keep label lay lift load locate
    lock log loosen lower lubricate make mark measure melt mince mount move open pack pat peel perform pick pipet
    pipette place plug position pour prepare print proceed pry pull push put raise read reassemble reattach reconnect
    record reduce refill refit reinstall release remove repeat replace restart resuspend return review roll rotate run
    sauté saute scan scoop scrape screw seal sear season seat secure select separate serve set shut sign slice slide
    snap solder split spread sprinkle start stick stop store strain strip sweep switch take tap taste tear test tie
    tighten top torque transfer trim turn twist unclip undo unlock unpack unplug unscrew use verify wear weigh wet wrap
    write check prep charge defrost preheat thaw warm""")
LEAD_INS = vocabulary("please then next now first finally and also again just always briefly")
STEP_NOUNS = vocabulary("""steps step directions instructions method methods procedure procedures preparation protocol
    process assembly disassembly reassembly installation removal checklist tasks anleitung zubereitung étapes pasos""")
THING_NOUNS = vocabulary("""ingredient ingredients material materials tool tools tooling equipment supplies parts
    hardware components reagents chemicals consumables solutions buffers apparatus utensils documents records
    results""")
ASIDE_NOUNS = THING_NOUNS | vocabulary("""ppe bom need needed requirements prerequisites contents zutaten werkzeug
    werkzeuge ingrédients outils matériel ingredientes materiales
    note notes tip tips hint hints remarks comments warning warnings caution cautions precautions safety hazards danger
    troubleshooting faq variation variations alternatives substitutions suggestions nutrition storage
    introduction overview summary abstract background description purpose scope objective objectives responsibilities
    definitions references sources source resources links reading appendix glossary conclusion
    author authors contributor contributors contribution contributions credit credits acknowledgements acknowledgments
    license licence copyright history changelog revision revisions version approval approvals approved reviewed updated
    owner exported printed created department date time duration difficulty servings serves makes yield
    tags category keywords by""")
FILLERS = vocabulary("list required used information info facts details guide")
NOTE_LABELS = vocabulary("note notes tip tips hint nb")
ARTICLES = vocabulary("the a an your all each any it them")
CREDIT = re.compile(
    r"\W*(?:(?:originally )?(?:written|contributed|submitted|published|posted|adapted|prepared|approved|created|photos?"
    r"|recipe) (?:by|at|on|from)\b|by (?-i:[A-Z])|copyright\b|last (?:updated|modified|edited)|(?:serves"
    r"|makes) \d|page \d"
    r"|(?:version|rev(?:ision)?\.?) \d|https?://\S+$)|©",
    re.IGNORECASE,
)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def opening_verb(text: str) -> str | None:
    words = (word for word in words_of(text[:200]) if word in VERBS or not (word in LEAD_INS or word.endswith("ly")))
    word = next(words, "")
    noun = text[:1].isdigit() or (next(words, "") == "of" and word != "dispose")  # "pinch of salt"
    return word if word in VERBS and not noun else None


def is_instruction(text: str) -> bool:
    """It opens with a verb, perhaps after a phrase ("In a bowl, mix"), or with one word and then an article."""
    clauses = re.split(r"[,:] ", text[:400], maxsplit=1)
    words = words_of(text[:60])
    return any(map(opening_verb, clauses)) or (len(words) > 2 and words[1] in ARTICLES and words[0] != "for")


def topic(heading: str) -> Literal["steps", "aside"] | None:
    """By its last noun, so that "Cleaning supplies" is an aside and "Equipment check" is not."""
    heading = re.split(r"\(| for | to | [-\u2013\u2014] ", heading[:200].lower(), maxsplit=1)[0]
    words = [word for word in words_of(heading) if word not in FILLERS]
    if not words or len(words) > 6:
        return None
    if words[-1] in STEP_NOUNS or words == ["how"]:
        return "steps"
    if words[0] == "about" or words[:2] in (["see", "also"], ["before", "you"]):
        return "aside"
    acts = words[0] in VERBS and words[0] not in ("dry", "wet", "test", "cook", "rest") and words[-1] != "time"
    return "aside" if words[-1] in ASIDE_NOUNS and not acts and not {"the", "all", "your"} & set(words) else None


def label_of(text: str) -> str:
    """The "Prep time" of "Prep time: 10 min"."""
    label, colon, _ = text[:50].partition(":")
    return label if colon else ""


def is_note(text: str) -> bool:
    words = words_of(label_of(text))
    return 0 < len(words) < 3 and words[-1] in NOTE_LABELS


def is_metadata(text: str) -> bool:
    return bool(CREDIT.match(text[:200])) or topic(label_of(text)) == "aside"


def is_supply(text: str) -> bool:
    """It opens or closes with a count or an amount, and tells nobody to do anything."""
    counted = re.match(r"[~\d¼-¾⅐-⅞]", text) or re.search(r"[x\u00d7] ?\d+\)?$", text[-8:])
    rest = text.lstrip("0123456789:.- ")  # "1 pump" is a thing, and "10:30 Pump it up" is not
    return bool(counted) and not is_instruction(text) and not (rest.count(" ") > 1 and opening_verb(rest))
