"""One recipe a model: its samples, its loss and its validation figures."""
