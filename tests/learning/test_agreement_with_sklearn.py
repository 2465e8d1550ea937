"""The engine against plain scikit-learn and imbalanced-learn, on features of speech."""

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from support import result_on

from tenor.core import evaluate, extract_features, open_data
from tenor.core.audio.sound import Sound
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.words import terms
from tenor.core.learning import algebra, space
from tenor.core.learning.calibration import softmax
from tenor.core.learning.classifiers import bayes, linear, logistic, trees
from tenor.core.learning.classifiers.machines import Densities, Settings
from tenor.core.learning.items import items_of
from tenor.core.runtime.work import quiet, unchecked


@pytest.fixture(scope="module", params=["demo", pytest.param("emodb", marks=pytest.mark.extended)])
def real(request):
    if request.param == "demo":
        items, extractor = (
            items_of(open_data("demo"), "arousal"),
            FEATURE_SETS["librosa"].load(quiet),
        )
        sounds = [Sound.load(item.spans[0].path).read(0, 80_000) for item in items]
        values = [extractor.vector(piece) for each in sounds for piece in np.array_split(each, 4)]
        items = [item for item in items for _ in range(4)]
    else:
        emodb = request.getfixturevalue("emodb")
        pairs = zip(
            items_of(open_data(emodb), "emotion"),
            extract_features(emodb, "librosa").values,
            strict=True,
        )
        items, values = zip(
            *(pair for pair in pairs if pair[0].value("speaker") < "12"), strict=True
        )
    columns = {
        "label": np.array([item.label for item in items]),
        "speaker": np.array([item.value("speaker") for item in items]),
    }
    return np.array(values, np.float32), columns


class Ridge(BaseEstimator):
    """A class's covariance plus d / n, so that the pooled one is (scatter + d I) / n."""

    def __init__(self, ridge):
        self.ridge = ridge

    def fit(self, x):
        self.covariance_ = np.cov(x.T, bias=True) * (len(x) > 1) + self.ridge * np.eye(x.shape[1])
        return self


class PlainLda(LinearDiscriminantAnalysis):
    def __init__(self, equal=False):
        super().__init__(solver="lsqr")
        self.equal = equal

    def fit(self, x, y):
        ridge = Ridge(x.shape[1] / len(x))
        self.model_ = LinearDiscriminantAnalysis("lsqr", covariance_estimator=ridge).fit(x, y)
        if self.equal:
            self.model_.intercept_ -= np.log(self.model_.priors_)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, x):
        return self.model_.predict(x)


def plain(name, weights):
    balance = {"class_weight": "balanced" if weights else None}
    return {
        "lda": PlainLda(weights),
        "svm": SVC(kernel="linear", C=0.01, break_ties=True, **balance),
        "rbf-svm": SVC(C=10, break_ties=True, **balance),
        "logistic": LogisticRegression(max_iter=2000, tol=1e-7, **balance),
        "1nn": KNeighborsClassifier(1),
    }[name]


SETTINGS = {"svm": {"c": 0.01}, "rbf-svm": {"c": 10}}
SAMPLERS = {
    "oversample": [RandomOverSampler(random_state=0)],
    "undersample": [RandomUnderSampler(random_state=0)],
}


def agreement(result, x, columns, *steps):
    pipeline = make_pipeline(StandardScaler(), *steps)
    wanted = cross_val_predict(
        pipeline,
        x.astype(float),
        columns["label"],
        groups=columns["speaker"],
        cv=LeaveOneGroupOut(),
    )
    return np.mean(np.array(result.classes)[result.predicted] == wanted)


@pytest.mark.parametrize("balance", ["weights", "none", "oversample", "undersample"])
@pytest.mark.parametrize("name", ["lda", "svm", "rbf-svm", "logistic", "1nn"])
def test_classifiers_and_balancing(real, name, balance):
    x, columns = real
    result = result_on(
        {"librosa": x}, columns, classifier=name, balance=balance, **SETTINGS.get(name, {})
    )
    steps = *SAMPLERS.get(balance, []), plain(name, balance == "weights")
    assert agreement(result, x, columns, *steps) >= 0.98


@pytest.mark.parametrize("name", ["lda", "svm", "1nn", "logistic"])
def test_smote(real, name):
    x, columns = real
    two = np.isin(columns["label"], ["anger", "happiness", "high"])
    two |= (columns["label"] == "low") & (np.arange(len(x)) % 3 > 0)
    x, columns = x[two], {key: values[two] for key, values in columns.items()}
    result = result_on(
        {"librosa": x}, columns, classifier=name, balance="smote", **SETTINGS.get(name, {})
    )
    assert agreement(result, x, columns, SMOTE(random_state=0), plain(name, False)) >= 0.98


@pytest.mark.parametrize("name", ["lda", "svm", "rbf-svm", "logistic", "1nn"])
def test_the_primal_forms_that_many_items_get(real, name, monkeypatch):
    monkeypatch.setattr(space, "GRAM_ROWS", 0)
    x, columns = real
    result = result_on({"librosa": x}, columns, classifier=name, **SETTINGS.get(name, {}))
    assert agreement(result, x, columns, plain(name, True)) >= (0.9 if name == "svm" else 0.98)


@pytest.mark.parametrize(
    ("how", "step"), [("best:40", SelectKBest(k=40)), ("pca:20", PCA(20, svd_solver="full"))]
)
def test_reductions(real, how, step):
    x, columns = real
    result = result_on({"librosa": x}, columns, reduce=how)
    assert agreement(result, x, columns, step, PlainLda(True)) >= 0.98


def test_adding_gram_matrices_is_concatenation(real):
    x, columns = real
    result = result_on(
        {"librosa": x[:, :100], "mrcg": x[:, 100:]}, columns, classifier="svm", c=0.01
    )
    assert agreement(result, x, columns, plain("svm", True)) >= 0.99


def test_c_is_chosen_as_a_grid_search_would(real):
    x, columns = real
    y, speakers = columns["label"], columns["speaker"]
    result = result_on({"librosa": x}, columns, classifier="svm")
    train = result.fold_of != 0
    z = StandardScaler().fit_transform(x[train])

    def inner_uar(c):
        model = plain("svm", True).set_params(C=c)
        found = cross_val_predict(model, z, y[train], groups=speakers[train], cv=LeaveOneGroupOut())
        return metrics.balanced_accuracy_score(y[train], found)

    best = max(inner_uar(10.0**power) for power in range(-6, 2))
    assert inner_uar(result.choices[0]["c"]) == pytest.approx(best, abs=0.005)


def test_bayes_sums_kernel_densities(real):
    x = StandardScaler().fit_transform(real[0][:, ::20]).astype(np.float32)
    members, rows = x[:60], x[60:90]
    widths = bayes.bandwidths(members.T)
    spread = np.median(np.abs(members - np.median(members, axis=0)), axis=0) / 0.6745
    np.testing.assert_allclose(widths, np.maximum(spread * (4 / 180) ** 0.2, 0.01), rtol=1e-4)
    wanted = sum(
        np.maximum(
            KernelDensity(bandwidth=float(h)).fit(members[:, [j]]).score_samples(rows[:, [j]]),
            np.log(bayes.LEAST_DENSITY / h / np.sqrt(2 * np.pi)),
        )
        for j, h in enumerate(widths)
    )
    machine = Densities(members, np.zeros(60, int), widths[None], np.ones(1))
    np.testing.assert_allclose(machine.scores(rows)[:, 0], wanted, atol=0.05)


@pytest.mark.parametrize("width", [0, np.nan, 1e-30, -1])
def test_no_stored_density_or_outlier_reads_beyond_the_grid(width):
    values = np.array([[0, 1], [1e30, -1e30], [np.nan, np.inf]], np.float32)
    with np.errstate(all="ignore"):
        odd = Densities(values, np.zeros(3, int), np.full((1, 2), width, "f"), np.ones(1))
        assert odd.scores(values).shape == (3, 1)
    sound = Densities(values[:1], np.zeros(1, int), np.ones((1, 2), "f"), np.ones(1))
    floor = 2 * np.log(bayes.LEAST_DENSITY / np.sqrt(2 * np.pi))
    assert sound.scores(values[1:2])[0, 0] == pytest.approx(floor)


@pytest.mark.parametrize("classes", [2, 7])
@pytest.mark.parametrize("c", [0.001, 1])
@pytest.mark.parametrize("width", [20, 546])
def test_logistic_regression_finds_the_same_probabilities(real, width, c, classes):
    y = np.unique(real[1]["label"], return_inverse=True)[1] % classes
    sample = sample_of(real[0][:, :width], y, weighted=True)
    found = logistic.logistic(sample, [c], Settings())[0].portable(sample).scores(sample.values)
    wanted = LogisticRegression(C=c, class_weight="balanced", tol=1e-8, max_iter=9999)
    wanted = wanted.fit(sample.values.astype(float), y).predict_proba(sample.values)
    np.testing.assert_allclose(softmax(found, 1), wanted, atol=0.01)


@pytest.mark.parametrize("size", [1, 95, 96, 97, 600])
def test_the_blocked_algebra(size):
    rows = np.random.default_rng(size).normal(size=(size, 40)).astype(np.float32)
    gram = algebra.gram_of(rows, unchecked)
    np.testing.assert_allclose(gram, rows @ rows.T, atol=1e-4)
    system = gram + 40 * np.eye(size, dtype=np.float32)
    found = algebra.solved(np.tril(system), rows[:, :3], unchecked)
    np.testing.assert_allclose(found, np.linalg.solve(system, rows[:, :3]), atol=1e-6)


@pytest.mark.parametrize("balance", ["weights", "none", "smote"])
def test_bayes_on_fused_sets_adds_up_to_bayes_on_their_columns(real, balance):
    x, columns = real
    choices = {"classifier": "bayes", "balance": balance}
    fused = result_on({"librosa": x[:, :30], "mrcg": x[:, 30:80]}, columns, **choices)
    whole = result_on({"librosa": x[:, :80]}, columns, **choices)
    np.testing.assert_allclose(fused.scores, whole.scores, atol=0.01)


def sample_of(x, y, **options):
    x = StandardScaler().fit_transform(x).astype(np.float32)
    whole = space.Space([space.Block(x, len(x))], [1])
    return space.Sample(whole, np.arange(len(x)), y, unchecked, **options)


@pytest.mark.parametrize("width", [50, 546])
def test_the_ridge_half_of_the_blend(real, width):
    y = np.unique(real[1]["label"], return_inverse=True)[1]
    sample = sample_of(real[0][:, :width], y, weighted=True)
    found = linear.ridge_regression(sample, 20).portable(sample).scores(sample.values)
    wanted = RidgeClassifier(20, class_weight="balanced").fit(sample.values.astype(float), y)
    np.testing.assert_allclose(2 * found - 1, wanted.decision_function(sample.values), atol=2e-3)


@pytest.mark.parametrize("digits", [1, 6])
@pytest.mark.parametrize("seed", range(3))
def test_a_tree_makes_the_same_cuts_where_no_two_are_equally_good(real, seed, digits):
    random = np.random.default_rng(seed)
    y = np.unique(real[1]["label"], return_inverse=True)[1]
    x = sample_of(real[0][:, seed::9], y).values.round(digits)
    weights = random.uniform(0.5, 2, len(y))
    sample = space.Sample(
        space.Space([space.Block(x, len(x))], [1]), np.arange(len(x)), y, unchecked
    )
    grown = trees._grow(sample, weights[None], 99, 15, random)
    found = trees._joined(x, [grown])
    wanted = DecisionTreeClassifier(min_samples_leaf=15, random_state=0).fit(x, y, weights)
    # Rounding can make scikit-learn cut a node that holds one class.
    assert wanted.tree_.node_count >= len(found.left) > 9
    assert found.threshold[0] == pytest.approx(wanted.tree_.threshold[0])
    np.testing.assert_allclose(found.scores(x), wanted.predict_proba(x), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "choices", "plain_model", "margin"),
    [
        ("tree", {}, DecisionTreeClassifier(), 0.05),
        ("forest", {"trees": 40}, RandomForestClassifier(40), 0.04),
        (
            "forest",
            {"trees": 40, "leaf": 20},
            RandomForestClassifier(40, min_samples_leaf=20),
            0.04,
        ),
    ],
)
def test_trees_are_as_accurate(real, name, choices, plain_model, margin):
    x, columns = real[0][:, ::4], real[1]
    ours, theirs = [], []
    for seed in range(3):
        own = result_on({"mrcg": x}, columns, classifier=name, balance="none", seed=seed, **choices)
        model = plain_model.set_params(random_state=seed)
        labels, folds = columns["label"], LeaveOneGroupOut()
        ours.append(own.accuracy)
        theirs.append(
            cross_val_predict(model, x, labels, groups=columns["speaker"], cv=folds) == labels
        )
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=margin)


def test_a_forest_is_the_same_on_any_number_of_cores(real):
    sample = sample_of(real[0], np.unique(real[1]["label"], return_inverse=True)[1], weighted=True)
    one, two = (trees.forest(sample, [1], Settings(3, 200, 5, cores))[0] for cores in (1, 2))
    assert len(one.roots) == 200
    np.testing.assert_array_equal(one.scores(sample.values), two.scores(sample.values))


def test_scores(real):
    result = result_on({"librosa": real[0]}, real[1])
    pair, found = (result.setup.truth, result.predicted), result.summary()
    assert found["uar"] == pytest.approx(metrics.balanced_accuracy_score(*pair))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(*pair))
    assert found["f1"] == pytest.approx(metrics.f1_score(*pair, average="macro"))
    assert found["precision"] == pytest.approx(
        metrics.precision_score(*pair, average=None, zero_division=0)
    )
    assert found["confusion"] == metrics.confusion_matrix(*pair).tolist()
    assert found["uar_interval"][0] < found["uar"] < found["uar_interval"][1]


@pytest.mark.parametrize("aggregate", ["vote", "mean-score"])
def test_chunk_predictions_are_pooled(real, aggregate):
    x, columns = real
    noise = np.random.default_rng(0).normal(size=(len(x), 3, x.shape[1]))
    chunks = x[:, None] + noise * x.std(axis=0)
    result = result_on({"librosa": chunks}, columns, aggregate=aggregate)
    test = result.fold_of == 0
    rows, labels = chunks[~test].reshape(-1, x.shape[1]), columns["label"][~test].repeat(3)
    model = make_pipeline(StandardScaler(), PlainLda(True)).fit(rows, labels)
    scores = model[1].model_.decision_function(model[0].transform(np.vstack(chunks[test])))
    scores = scores[:, np.searchsorted(np.unique(labels), result.classes)]
    scores = scores.reshape(-1, 3, len(result.classes))
    wanted = scores.mean(axis=1).argmax(axis=1)
    if aggregate == "vote":
        votes = np.eye(len(result.classes))[scores.argmax(axis=2)].sum(axis=1)
        wanted = np.where(votes == votes.max(1, keepdims=True), scores.mean(1), -np.inf).argmax(1)
    np.testing.assert_array_equal(result.predicted[test], wanted)


def test_words_are_fitted_in_the_fold_and_fused_with_sound():
    result = evaluate("demo", target="valence", features="librosa+words").results[0]
    x, test = extract_features("demo", "librosa").values, result.fold_of == 0
    texts = np.array([item.value("transcript") for item in result.setup.items])
    words = TfidfVectorizer(analyzer=terms, min_df=2).fit(texts[~test]).transform(texts).toarray()
    both = np.hstack([x, words])
    model = make_pipeline(StandardScaler(), PlainLda(True)).fit(
        both[~test], result.setup.truth[~test]
    )
    np.testing.assert_array_equal(result.predicted[test], model.predict(both[test]))
