"""The classifiers. Each fits a `Machine`: plain arrays that score rows, and that can be saved."""
