"""The annotator contract, descriptors, the pipeline, the runner and the model store."""
