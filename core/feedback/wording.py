"""What a transcript's words show: acknowledgements, fillers, and open and closed questions."""

import re
from collections.abc import Iterable

_MARK_UP = re.compile(r"</?[A-Za-z_][^<>]{0,80}>|\[[^\[\]]{0,80}\]|\{[^{}]{0,80}\}|\(\([^()]*\)\)")
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_FILLER = re.compile(r"u+[hm]+|e+r+m*|eh")
_HUM = re.compile(r"(?:m+|h+m+|m+h+m*|u+h+|hu+h|a+h+a?|o+h+)(?:-(?:h+m+|hu+h|m+))?")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ACKNOWLEDGING = _set(
    "yeah yes yep yup ok okay right alright all sure fine good great i see go on got it no "
    "exactly really wow dear gosh course of thanks thank you lovely brilliant cool excellent "
    "perfect that's very sorry and so aye bye goodbye ja oui si sí genau vale"
)
# Common in English speech, and rare as words of its neighbours.
_ENGLISH = _set(
    "the and you your that this it it's what with have has are were they there not don't i'm "
    "i've my how can any about would just been yes yeah thank hello for of but does did"
)
_AUXILIARIES = _set(
    "do does did don't doesn't didn't is are was were isn't aren't wasn't have has had haven't "
    "hasn't can could would will should shall may any anything anyone"
)
_LEAD_IN = _set(
    "and so but or ok okay right well now then just again also yeah yes yep no fine good great "
    "alright sorry sir madam please first lastly finally oh"
)
_INVITATION = re.compile(
    r"\b(?:tell (?:me|us) (?:a (?:little )?(?:bit )?|some )?(?:more|about|what|how|why)|describe"
    r"|(?:you|please) (?:explain|elaborate|expand|say more)|(?:talk|walk|take) me through"
    r"|any (?:ideas?|thoughts)"
    r"|(?:anything|something) (?:\S+ ){0,3}(?:worried|concerned|worrying))\b"
)
_REQUEST = re.compile(r"(?:tell (?:me|us)|describe|(?:talk|walk|take) me through)\b")
_ONE_FACT = re.compile(
    r"how (?:long|many|much|often|old|far|high|soon|frequently)\b"
    r"|what(?:'s| is| was)? (?:time|day|date|year|age|side|colou?r|dose|number|job)\b"
    r"|what(?:'s| is| was) (?:your|the|his|her) (?:\w+ )?(?:name|age|date|address|job|dose)\b"
    r"|what do you do (?:for|at|as)\b"
)
_ASKS_OPENLY = re.compile(r"(?:(?:in|for|over|about) )?(?:what|how|why)(?:'\w+)?\b")
_ASKS_A_FACT = _set("when where whereabouts who who's which")
_CONTACT = re.compile(r"(?:hello|hi|sorry|pardon|ok|okay|yeah|yes|no|right|alright| )*")


def without_mark_up(text: str) -> str:
    """Drop tags such as `<UNSURE>` and notes such as `[laughs]`. Words between tags stay."""
    plain = " ".join(_MARK_UP.sub(" ", text).split())
    return re.sub(r",? (?=[,.?!])", "", plain).lstrip(",. ")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("\u2019", "'"))


def sentences_in(text: str) -> list[str]:
    parts = re.split(r"(?<=[.?!])(?<!\b[DM]r\.)(?<!\bMrs\.)\s+|(?<=[\u3002\uff1f\uff01])", text)
    return [each for each in parts if words_in(each)]


def is_spaced(text: str) -> bool:
    """Say whether the script parts its words with spaces, as Chinese and Thai do not."""
    return len(_UNSPACED.findall(text)) <= len(text) / 10


def is_english(texts: Iterable[str]) -> bool:
    words = [word for text in texts for word in words_in(text)]
    return sum(word in _ENGLISH for word in words) > 0.1 * len(words)


def fillers_in(text: str) -> int:
    return sum(bool(_FILLER.fullmatch(word)) for word in words_in(text))


def content_words(text: str) -> list[str]:
    """Return the words that are neither fillers nor ways of saying "go on"."""
    return [
        word
        for word in words_in(text)
        if not (word in _ACKNOWLEDGING or _HUM.fullmatch(word) or _FILLER.fullmatch(word))
    ]


def _opening(clause: str) -> list[str]:
    words = [word for word in words_in(clause) if not _FILLER.fullmatch(word)]
    first = next((i for i, word in enumerate(words) if word not in _LEAD_IN), len(words))
    return words[first:]


def questions_in(text: str) -> list[str]:
    """Return the questions, and requests such as "Tell me more". A bare "Hello?" is neither."""
    return [
        each
        for each in sentences_in(text)
        if (
            each.rstrip("\"'\u201d) ").endswith(("?", "\uff1f", "\u061f"))
            or _REQUEST.match(" ".join(_opening(each)))
        )
        and not _CONTACT.fullmatch(" ".join(_opening(each)))
    ]


def is_open(question: str) -> bool:
    """Say whether an English question invites an answer in the listener's own words.

    One that asks for yes or no, a choice, or a single fact is closed. People restart their
    questions, so the last clause that begins like a question decides.
    """
    if _INVITATION.search(" ".join(words_in(question))):
        return True
    for clause in reversed(re.split(r"[,;:]", question)):
        words = _opening(clause)
        said = " ".join(words)
        if _ASKS_OPENLY.match(said):
            return not _ONE_FACT.search(said)
        if words and (words[0] in _AUXILIARIES or words[0] in _ASKS_A_FACT):
            return False
    return False
