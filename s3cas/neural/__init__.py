"""What the neural models share.

A model has one forward function, written against a `Backend`. Inference runs it on NumPy.
Training runs it on JAX, which derives the gradients, and is done by `s3cas.neural.descent`.
That module needs the extra `train`, so import it only when training starts.
"""
