"""A pipeline over a corpus: finding the documents, workers, and going on after a kill."""
