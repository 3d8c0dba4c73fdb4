"""The stages of the objects cue, after Wei, Chen, Dong, Lin and Tong 2020."""
