"""From items to folds, scores and saved models."""
