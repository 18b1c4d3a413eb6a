"""The names of other UIMA tools' types, which s3cas reads and writes."""

_DKPRO = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
DKPRO_TOKEN, DKPRO_SENTENCE = f"{_DKPRO}.Token", f"{_DKPRO}.Sentence"
"""INCEpTION's."""

CTAKES = "org.apache.ctakes.typesystem.type"
CTAKES_TOKEN, CTAKES_SENTENCE = f"{CTAKES}.syntax.BaseToken", f"{CTAKES}.textspan.Sentence"
