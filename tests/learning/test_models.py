import json
from dataclasses import replace

import numpy as np
import pytest
from support import DEMO, FIXTURES, experiment_on, tenor, write_csv, write_wav

from tenor.core import TenorError, load_model, predict, save_model, train
from tenor.core.audio.sound import Sound
from tenor.core.experiments.revisit import model_in
from tenor.core.learning.calibration import fit_temperature, fit_threshold, softmax
from tenor.core.learning.choices import AGGREGATES, FUSIONS
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.runtime.packing import pack

METHODS = [
    *({"classifier": name} for name in CLASSIFIERS),
    *({"aggregate": name} for name in AGGREGATES if name != "mean"),
    *({"fusion": name} for name in FUSIONS if name != "concat"),
    {"reduce": "best:9", "classifier": "1nn", "balance": "smote"},
    {"reduce": "pca:9", "classifier": "svm"},
]


@pytest.mark.parametrize("choices", METHODS, ids=str)
def test_a_saved_model_scores_as_the_engine_does(tmp_path, choices):
    random = np.random.default_rng(0)
    y = random.choice(3, 60, p=[0.5, 0.3, 0.2])
    vectors = {
        name: (random.normal(size=(60, 2, width)) + 0.3 * y[:, None, None]).astype("f")
        for name, width in (("mrcg", 70), ("librosa", 9))
    }
    columns = {"label": [*y[:50], *"?" * 10], "speaker": np.arange(60) % 4}
    experiment = experiment_on(vectors, columns, trees=10, **choices)
    (result,) = experiment.evaluate()
    save_model(model_in(experiment, result.cell), tmp_path / "m")
    model = load_model(tmp_path / "m")
    scores = [model.scores({name: own[i] for name, own in vectors.items()}) for i in range(50, 60)]
    np.testing.assert_allclose(np.vstack(scores), result.scores[50:], atol=2e-3, rtol=1e-3)
    assert model.score["uar"] == result.uar


def test_the_temperature_recovers_true_probabilities():
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(5000, 4))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_temperature(logits * 300, truth) == pytest.approx(300, rel=0.08)
    assert fit_threshold(softmax(logits, 1), truth) == pytest.approx(2 / 3, abs=0.07)


def test_a_model_that_knows_nothing_is_not_sure():
    random = np.random.default_rng(0)
    scores, truth = 50 * random.normal(size=(400, 3)), random.integers(3, size=400)
    chances = softmax(scores, fit_temperature(scores, truth))
    assert chances.max() < fit_threshold(chances, truth)


def test_statuses_on_real_speech(emodb, tmp_path):
    model, _ = train(emodb, features="mrcg")
    silence = write_wav(tmp_path / "silence.wav", np.zeros(16_000))
    blip = write_wav(tmp_path / "blip.wav", np.ones(100) / 2)
    other = sorted((emodb.parent / "nemo").glob("*.opus"))[::40]
    found, skipped = predict(
        [emodb / "03a01Wa.flac", silence, blip, tmp_path / "no.wav", *other], model
    )
    angry, quiet, short, *rest = found.values()
    assert (angry.status, angry.label) == ("ok", "anger")
    assert sum(angry.probabilities.values()) == pytest.approx(1)
    assert (quiet.status, quiet.label, short.status) == ("no speech", None, "no speech")
    assert all((each.status == "ok") == (each.confidence >= model.threshold) for each in rest)
    assert any(each.status == "not sure" and each.label for each in rest)
    assert [each.reason for each in skipped] == ["the file was not found"]


def test_a_model_carries_its_preprocessing(tmp_path):
    save_model(train("demo", features="librosa", trim=True, level=True)[0], tmp_path / "m")
    samples = Sound.load(DEMO / "story-05.opus").read()
    a = write_wav(tmp_path / "a.wav", np.pad(samples, 1600), subtype="FLOAT")
    b = write_wav(tmp_path / "b.wav", np.pad(samples / 8, 32_000), subtype="FLOAT")
    first, second = predict([a, b], tmp_path / "m")[0].values()
    assert first.probabilities == pytest.approx(second.probabilities, abs=1e-4)


@pytest.mark.extended
def test_a_model_of_words_reads_a_typed_transcript_or_recognises_one(tmp_path):
    model, evaluation = train("demo", target="valence", features="words")
    item = next(each for each in evaluation.results[0].setup.items if each.label == "high")
    (tmp_path / "a.txt").write_text(item.value("transcript"))
    found, _ = predict([tmp_path / "a.txt", item.spans[0].path], model)
    assert [each.label for each in found.values()] == ["high", "high"]


def test_bad_model_files_are_refused(tmp_path):
    good = (FIXTURES / "v1/demo.tenormodel").read_bytes()
    (tmp_path / "cut").write_bytes(good[:-9])
    (tmp_path / "flipped").write_bytes(good[:-9] + bytes([good[-9] ^ 1]) + good[-8:])
    (tmp_path / "text").write_text("hello")
    pack(tmp_path / "newer", "model", 999, {})
    pack(tmp_path / "hollow", "model", 1, {})
    causes = {"cut": "damaged", "flipped": "damaged", "text": "not a Tenor model"}
    for name, cause in (causes | {"newer": "newer Tenor", "hollow": "damaged"}).items():
        with pytest.raises(TenorError, match=f"{name}: .*{cause}"):
            load_model(tmp_path / name)


def test_a_model_of_format_1_opens_whole_and_answers_as_it_did():
    model = load_model(FIXTURES / "v1/demo.tenormodel")
    wanted = json.loads((FIXTURES / "v1/expected.json").read_text())
    assert (model.classes, model.cell.features) == (["low", "medium", "high"], "mrcg+words")
    assert (model.recipe.trim, model.trained_on["items"]) == (True, 63)
    assert (model.score["uar"], model.threshold) == (wanted["uar"], wanted["threshold"])
    found, _ = predict([FIXTURES / "v1" / name for name in wanted["answers"]], model)
    for answer, probabilities in zip(found.values(), wanted["answers"].values(), strict=True):
        assert answer.probabilities == pytest.approx(probabilities, abs=0.02)


def test_with_speaker_normalisation_an_answer_depends_only_on_the_clip_and_the_stated_voice(
    emodb, tmp_path
):
    others = [p for p in sorted(emodb.glob("*.flac")) if p.name[:2] in ("08", "10", "11", "13")]
    rows = [["file", "speaker", "emotion"], *([p, p.name[:2], p.name[5]] for p in others)]
    trained = train(write_csv(tmp_path / "a.csv", rows), features="librosa", speaker_norm=True)[0]
    save_model(trained, path := tmp_path / "a.tenormodel")
    voice, angry = sorted(emodb.glob("03*.flac")), sorted(emodb.glob("03???W*.flac"))
    for sample in ((), voice):
        together = predict(angry, path, voice=sample)[0]
        assert sum(each.label == "W" for each in together.values()) >= 10
        assert predict(angry[0], path, voice=sample)[0].items() <= together.items()
    assert "without speaker normalisation" in tenor("predict", angry[0], "--model", path).stderr
    with pytest.raises(TenorError, match="fair sample of the voice"):
        predict(angry, replace(trained, plain=None))
    with pytest.raises(TenorError, match="takes no voice sample"):
        predict(angry, trained.plain, voice=voice)


def test_a_model_of_format_2_answers_as_it_did():
    model, file = FIXTURES / "model2/normalised.tenormodel", str(FIXTURES / "v1/story-01.opus")
    wanted = json.loads((FIXTURES / "model2/expected.json").read_text())
    for name, voice in {"alone": (), "voice": FIXTURES / "v1"}.items():
        found = predict(file, model, voice=voice)[0][file].probabilities
        assert found == pytest.approx(wanted[name], abs=0.02)
