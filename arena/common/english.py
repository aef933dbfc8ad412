"""Tell where patterns of English have nothing to go on."""

import re

# Common words that English shares with none of the others, and those of French, Spanish, Portuguese, Italian,
# German and Dutch that it doesn't have.
_ENGLISH = re.compile(
    r"\b(?:the|and|you|your|that|this|with|not|are|it|to|my|for|be|have|but|they|our|if|at|should|would|keep|price)\b"
)
_OTHER = re.compile(
    r"\b(?:je|suis|nous|vous|le|les|des|du|une?|est|et|pas|pour|que|qui|mais|prix|el|los|las|la|de|una|es|soy|yo|por"
    r"|para|pero|precios?|y|eu|sou|não|uma?|preços?|il|che|sono|io|di|gli|prezz[oi]|ich|bin|wir|der|das|und|ist|nicht"
    r"|eine?|preise?|ik|het|een|niet|prijs)\b(?!['-])"
)
_MOST_OTHER_LETTERS = 0.1  # The share of an English text's letters that may be beyond ASCII, as in a name.


def is_other_language(text: str) -> bool:
    """Whether a text is clearly not English, by its letters or its commonest words. A few bare words may pass."""
    letters = [letter for letter in text if letter.isalpha()]
    if sum(not letter.isascii() for letter in letters) > _MOST_OTHER_LETTERS * len(letters):
        return True
    lower = text.casefold()
    return len(_OTHER.findall(lower)) > len(_ENGLISH.findall(lower))
