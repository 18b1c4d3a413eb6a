"""Vectors for single words from a pretrained encoder, which teach a model what they mean.

Only the recipes need the encoder: `pip install huggingface_hub onnxruntime "tokenizers<0.23"`.
"""

from collections.abc import Sequence

import numpy as np

from s3cas.framework.store import Array

ENCODER = "Xenova/all-MiniLM-L6-v2"
WIDTH = 96
_BATCH = 256


def meanings(words: Sequence[str]) -> Array:
    """A row for each word: the main components of what the encoder makes of the word alone."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from sklearn.decomposition import PCA
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    encoder = InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
    # The tokenizer's own settings pad every word with zeros.
    pieces = [list(filter(None, tokenizer.encode(word).ids)) for word in words]
    lengths, rows = np.array(list(map(len, pieces))), dict[int, Array]()
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, 1 + len(alike) // _BATCH):
            ids = np.array([pieces[place] for place in batch])
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            rows.update(zip(batch, encoder.run(None, inputs)[0].mean(axis=1), strict=True))
    vectors = np.array([rows[place] for place in range(len(words))])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    reduced = PCA(WIDTH, random_state=0).fit_transform(vectors)
    return np.asarray(reduced / reduced.std(), np.float32)
