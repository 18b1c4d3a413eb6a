"""The `parser` annotator."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from cassis import Cas

from s3cas.framework.annotations.constituents import add_trees
from s3cas.framework.annotations.sentences import sentence_bounds
from s3cas.framework.annotator import Annotator, parameter
from s3cas.framework.cas import select
from s3cas.framework.store import Stored
from s3cas.parsing.model import MAX_LENGTH, SHIPPED_PARSER, Parser
from s3cas.parsing.words import HYPHEN, TaggedTokens


@dataclass
class Constituents(Annotator):
    """Gives each sentence a phrase-structure tree, and restores the words that it lacks."""

    reads = ("Sentence", "Token", "Token:pos")
    writes = ("Constituent",)

    model: Path = parameter(
        help="A model from `s3cas train parser`.", shipped={"en": SHIPPED_PARSER}
    )
    max_length: int = parameter(
        MAX_LENGTH, "A sentence with more tokens gets a flat FRAG.", between=(1, 400)
    )

    def load(self, earlier: Mapping[str, Stored]) -> Mapping[str, Stored]:
        self._parser, stored = Parser.open(self.model)
        return {"model": stored}

    def process(self, cas: Cas) -> None:
        text, tokens = cas.sofa_string, select(cas, "Token")
        words = [text[token.begin : token.end] for token in tokens]
        tags = [token.pos or "" for token in tokens]
        for place in range(1, len(tokens) - 1):
            # Spacing tells a hyphen from a dash better than the tagger, which does not see it.
            if words[place] == "-" or tags[place] == HYPHEN:
                before, dash, after = tokens[place - 1 : place + 2]
                touches = before.end == dash.begin and dash.end == after.begin
                tags[place] = HYPHEN if touches else ":"
        bounds = sentence_bounds(cas, [token.begin for token in tokens])
        sentences = [TaggedTokens(words[a:b], tags[a:b]) for a, b in pairwise(bounds)]
        add_trees(cas, self._parser.parse(sentences, self.max_length), tokens)
