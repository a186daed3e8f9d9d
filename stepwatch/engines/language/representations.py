"""The forms in which a text can be given to the sentence encoder."""

from stepwatch.protocols.quantities import find_quantities

REPRESENTATIONS = ("raw", "roles", "action-object")


def represent(text: str, representation: str) -> str:
    if representation == "action-object":
        for quantity in reversed(find_quantities(text)):
            text = text[: quantity.span[0]] + text[quantity.span[1] :]
    return text
