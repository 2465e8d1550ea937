"""The names of the choices in a recipe, each with its title in the window. Light to import."""

CLASSIFIERS = {
    "lda": "LDA",
    "svm": "Linear SVM",
    "blend": "LDA + ridge",
    "logistic": "Logistic",
    "rbf-svm": "RBF SVM",
    "1nn": "1-NN",
    "bayes": "Naive Bayes",
    "tree": "Tree",
    "forest": "Forest",
}
AGGREGATES = {
    "mean": "Mean",
    "max": "Maximum",
    "mean+std": "Mean and deviation",
    "vote": "Chunk vote",
    "mean-score": "Mean chunk score",
}
BY_CHUNK = ("vote", "mean-score")
"""The aggregations that classify each chunk, and then pool the answers."""

FUSIONS = {
    "concat": "Concatenate",
    "balanced": "Balanced",
    "weighted": "Weighted",
    "vote": "Late: vote",
    "scores": "Late: scores",
    "borda": "Late: Borda count",
}
LATE = ("vote", "scores", "borda")

LAYERS = {"all": "All layers", "upper": "Upper layers"}
LOWER_COLUMNS = {"whisper-tiny": 384, "whisper-base": 512, "whisper-small": 2 * 768}
"""What `upper` leaves out: Whisper's lowest layer, or the lowest two of twelve."""

PICKS = {"none": "No", "best": "The best", "cautious": "The first, unless clearly beaten"}

BALANCES = {
    "weights": "Class weights",
    "oversample": "Oversample",
    "undersample": "Undersample",
    "smote": "SMOTE",
    "none": "None",
}
