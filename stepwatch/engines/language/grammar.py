"""English's closed word classes, and a dictionary for the rest. Nothing here belongs to any one trade."""

from __future__ import annotations

from functools import lru_cache

from lemminflect import getAllLemmas

_CLASSES = {
    "determiner": """a an the this that these those each every some any all both either another his her its their my
        your our such much many several few""",
    "pronoun": """i you he she it we they him them me us someone somebody something anything everything itself himself
        herself themselves myself yourself which who what there""",
    "auxiliary": """am is are was were be been being has have had having do does did done get gets got getting gotten
        will would shall should can could may might must 's 're 'm 've 'll 'd""",
    "preposition": """in into inside on onto upon to at from of for with using via by through over under underneath
        beneath below above across along around round behind beside between among against near toward towards past
        beyond within outside throughout during per like than about atop""",
    "particle": "up down out off away back aside together apart again",
    "conjunction": "and or but then plus also & +",
    "subordinator": """until till til while whilst when whenever once if unless before after as so because since where
        whether although though meanwhile""",
    "negation": "not n't no never without none nothing neither nor cannot",
    "stop": ". ; ! ? : ( ) [ ] \u2014 \u2013",
    "comma": ",",
}
CLASS_BY_WORD = {word: name for name, words in _CLASSES.items() for word in words.split()}
PEOPLE = frozenset(("i", "you", "he", "she", "we", "they", "someone", "somebody"))
FILLERS = frozenset(
    """now next first finally lastly just please very too still already afterwards later well here even quite more
    most only always possible um uh okay ok""".split()  # noqa: SIM905
)


@lru_cache(maxsize=20_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The dictionary forms of a lower-case word, by part of speech: NOUN, VERB, ADJ and ADV."""
    if known := getAllLemmas(word):
        return known
    if not word.isalpha() or len(word) < 4:
        return {"NOUN": (word,)}
    if word.endswith("ly"):
        return {"ADV": (word,)}
    for ending in ("ing", "ed", "es", "s"):
        if word.endswith(ending):
            stems = word.removesuffix(ending), word.removesuffix(ending) + "e"
            return {"VERB": stems} if ending in ("ing", "ed") else {"NOUN": stems, "VERB": stems}
    return {"NOUN": (word,), "VERB": (word,)}


@lru_cache(maxsize=20_000)
def stems(word: str) -> frozenset[str]:
    """Two words are forms of one if they share any of these."""
    forms = {word, *(lemma for group in lemmas(word).values() for lemma in group)}
    if word.endswith("ly"):
        forms |= {word[:-2], word[:-1] + "e", word[:-3] + "y"}
    return frozenset(forms)


def verb_form(word: str) -> str:
    """ "base", "s", "ing" or "past"; empty if the word is never a verb."""
    if not (verbs := lemmas(word).get("VERB")):
        return ""
    if word == verbs[0]:
        return "base"
    return "ing" if word.endswith("ing") else "s" if word.endswith("s") else "past"


def is_plural(word: str) -> bool:
    return word not in lemmas(word).get("NOUN", (word,))[:1]


def is_known(word: str) -> bool:
    return word in CLASS_BY_WORD or word in FILLERS or bool(getAllLemmas(word))


def base_form(verb: str) -> str:
    return lemmas(verb).get("VERB", (verb,))[0]
