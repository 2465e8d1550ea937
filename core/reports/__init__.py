"""An outcome as tables, figures, HTML and LaTeX."""
