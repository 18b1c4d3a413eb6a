"""List where each of the starter's codes and CUIs came from: `python -m recipes.starter DATA`."""

import argparse
from pathlib import Path

from recipes.starter import assemble

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public corpora")
origins = assemble(parser.parse_args().data).origins
print("id", "name", "code", "source", "title", sep="\t")
for concept, code, source, title in origins:
    print(concept.id, concept.name, code, source, title, sep="\t")
