"""The duopoly game: repeated pricing under logit demand."""
