"""Reading how a drug is taken from the words around its name."""
