"""How the weights are made: synthetic data, training and export."""
