"""The experiment bench: recipe files, tables, comparison, analysis, history and exports."""
