"""The hands cue, after Marques, Drumond, Vasconcelos and Clua 2018."""
