"""How each speaker's turns sounded to a saved model."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from tenor.core.audio.chunks import chunk_borders
from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError
from tenor.core.feedback.review import Review, RibbonModel, Sounded
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress, blas_threads, cores, in_parallel

NOT_SURE = "not sure"
CAUTION = "This is how the voice sounded to a model, not what the person felt."
_SHORTEST_SECONDS = 1.0
_MEANINGS = {
    "arousal": "Arousal is how energetic a voice sounds. ",
    "valence": "Valence is how pleasant a voice sounds. ",
}


def without_ribbon(review: Review) -> Review:
    return replace(review, ribbon=None, turns=tuple(t._replace(sounded=()) for t in review.turns))


def shares(review: Review, speaker: int) -> list[tuple[str, float]]:
    """Return each label's share of the speech that the model heard, largest first."""
    seconds: Counter[str] = Counter()
    for turn in review.turns_of(speaker):
        for start, end, label in turn.sounded:
            seconds[label or NOT_SURE] += round(1000 * (end - start))
    return [(label, count / seconds.total()) for label, count in seconds.most_common()]


def with_ribbon(
    review: Review, sound: Sound, model_name: str, jobs: int | None, progress: Progress
) -> Review:
    """Run a saved or starter model over every turn of a second or more."""
    from tenor.core.features.extraction import Resources, Span
    from tenor.core.learning.model_file import load_model
    from tenor.core.learning.prediction import Heard, Listener

    model = load_model(model_name).alone
    listener = Listener(model, Resources(jobs, cache=False, progress=progress))
    if listener.reads_words and not review.words:
        raise TenorError("This model reads words, and this recording has no transcript yet.")
    chunk = model.recipe.preparation.chunk or 5
    pieces = [
        (i, a / RATE, b / RATE)
        for i, turn in enumerate(review.turns)
        if (end := min(turn.end, sound.seconds)) - turn.start >= _SHORTEST_SECONDS
        for a, b in chunk_borders(round(turn.start * RATE), round(end * RATE), chunk)
    ]

    def hear(piece: tuple[int, float, float]) -> Heard:
        return listener.hear(
            sound, Span(Path(review.title), *piece[1:]), review.turns[piece[0]].text
        )

    heard = []
    with blas_threads(1):
        for each in in_parallel(hear, pieces, cores(jobs)):
            heard.append(each)
            progress("Listening to how they sounded", len(heard), len(pieces))
    sounded: list[list[Sounded]] = [[] for _ in review.turns]
    for speaker in range(len(review.speakers)):
        own = [k for k, piece in enumerate(pieces) if review.turns[piece[0]].speaker == speaker]
        voice = [heard[k] for k in own]
        for k, answer in zip(own, listener.decide(voice, voice), strict=True):
            i, start, end = pieces[k]
            label = answer.label if answer.status == "ok" else ""
            sounded[i].append(Sounded(round(start, 2), round(end, 2), label or ""))
    score = (
        f"{_MEANINGS.get(model.recipe.target.lower(), '')}The model scored "
        f"{model.score['uar']:.0%} (mean recall; chance is {model.score['chance']:.0%}) "
        f"on held-out {'synthetic ' * bool(model.trained_on['synthetic'])}speech from "
        f"{model.trained_on['name']}, and will probably do worse here."
    )
    if model.recipe.speaker_norm:
        score += " It hears each turn against that speaker's other turns in this recording."
    score = " ".join([score, *model.score.get("notes", ())])
    colours = dict(zip(model.classes, model.colours, strict=True))
    turns = (t._replace(sounded=tuple(s)) for t, s in zip(review.turns, sounded, strict=True))
    ribbon = RibbonModel(Path(model_name).stem, score, colours)
    return replace(review, turns=tuple(turns), ribbon=ribbon)
