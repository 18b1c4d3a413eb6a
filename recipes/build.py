"""Rebuild the shipped models from the public corpora: `python -m recipes.build DATA [MODEL...]`.

Each model is replaced in place, since later recipes run the earlier models. To try a recipe
without touching them, run this in a copy of the repository. It needs the extra `train`.
"""

import argparse
from importlib import import_module
from pathlib import Path

from s3cas.framework.store import SHIPPED

# Each model's folder and recipe. A later one may depend on an earlier one.
RECIPES = {
    "common-words": "common_words",
    "common-words-de": "common_words_de",
    "real-words": "real_words",
    "sentences-en": "sentences_en",
    "sentences-de": "sentences_de",
    "starter": "starter",
    "tagger-en": "tagger_en",
    "tagger-de": "tagger_de",
    "recognizer": "recognizer",
    "parser-en": "parser",
    "evidence-weights": "evidence_weights",
    "mtsamples": "schema",
    "disorders": "disorders",
    "assertion-en": "statuses",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("models", nargs="*", help=f"of {', '.join(RECIPES)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - set(RECIPES):
        parser.error(f"no recipe for {', '.join(unknown)}")
    for name, recipe in RECIPES.items():
        if name in (arguments.models or RECIPES):
            print(f"building {name}", flush=True)
            import_module(f"recipes.{recipe}").build(arguments.data, SHIPPED / name)


if __name__ == "__main__":
    main()
