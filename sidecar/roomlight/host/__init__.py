"""The Python host: it resamples frames, runs the estimator's graphs and converts their outputs."""
