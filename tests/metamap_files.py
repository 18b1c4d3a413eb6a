"""Invented MetaMap output, in each format.

A text is marked up: `|` parts phrases, `#` utterances, and `{words}` has the concepts of CONCEPTS.
`{chest~wall~pain}` leaves out the middle; `{!words}` is negated by the word `No` before it.
"""

import json
import re
from xml.sax.saxutils import escape

CONCEPTS = {
    "cold": [("C0009443", "Common Cold", "dsyn"), ("C0009264", "Cold Temperature", "npop")],
    "fever": [("C0015967", "Fever", "sosy")],
    "cough": [("C0010200", "Coughing", "sosy")],
    "chest pain": [("C0008031", "Chest Pain", "sosy")],
}
_RENAMED = """MMOs>MMOlist UttText>UText UttStartPos>UStartPos UttLength>USpanLen
    PhraseText>PText PhraseStartPos>PStartPos PhraseLength>PSpanLen SyntaxUnits>Tags SyntaxUnit>Tag
    SyntaxType>Type LexCat>POS CandidateScore>NegScore CandidateCUI>UMLSCUI SemTypes>STs SemType>ST
    CandidateMatched>UMLSConcept CandidatePreferred>UMLSPreferred ConceptPIs>Spans ConceptPI>Span
    Length>SpanLen NegTriggerPIs>NTSpans NegTriggerPI>Span NegConcPIs>NCSpans NegConcPI>Span
    AAText>AAName AAExp>AAExpansion MappingCandidates>Candidates"""
OLD_TAGS = dict(pair.split(">") for pair in _RENAMED.split())
_MARK = re.compile(r"\{(!?)(.*?)\}")


def plain(marked):
    return re.sub(r"[{}!|#]", "", marked).replace("~", " ")


def document(marked, pmid="00000000", abbreviations=()):
    """A document as MetaMap's JSON has it."""
    utterances, negations, offset = [], [], 0
    for utterance in marked.split("#"):
        begin, phrases = offset, []
        for phrase in utterance.split("|"):
            candidates = []
            for mark in _MARK.finditer(phrase):
                start, parts = offset + len(plain(phrase[: mark.start()])), mark[2].split("~")
                stop = start + len(mark[2])
                spans = [_at(start, parts[0]), _at(stop - len(parts[-1]), parts[-1])][: len(parts)]
                words = " ".join(parts[::2])
                candidates += [_candidate(words, spans, *each) for each in CONCEPTS[words.lower()]]
                if mark[1]:
                    trigger = [_at(plain(marked).rindex("No", 0, start), "No")]
                    negations.append(
                        {"NegTrigger": "no", "NegTriggerPIs": trigger, "NegConcPIs": spans}
                    )
            text = plain(phrase)
            phrases.append(
                {
                    "PhraseText": text.strip(),
                    "SyntaxUnits": list(map(_unit, re.findall(r"\w+|\S", text))),
                    "PhraseStartPos": str(offset + len(text) - len(text.lstrip())),
                    "PhraseLength": str(len(text.strip())),
                    "Candidates": candidates,
                    "Mappings": [{"MappingCandidates": [each]} for each in candidates],
                }
            )
            offset += len(text)
        utterances.append(
            {
                "PMID": pmid,
                "UttText": plain(utterance),
                "UttStartPos": str(begin),
                "UttLength": str(offset - begin),
                "Phrases": phrases,
            }
        )
    aas = [{"AAText": short, "AAExp": long} for short, long in abbreviations]
    return {"AAs": aas, "Negations": negations, "Utterances": utterances}


def _at(start, words):
    return {"StartPos": str(start), "Length": str(len(words))}


def _unit(word):
    if not word.isalnum():
        return {"SyntaxType": "punc", "InputMatch": word}
    syntax, category = ("det", "det") if word.lower() in ("a", "no", "the") else ("head", "noun")
    return {"SyntaxType": syntax, "InputMatch": word, "LexCat": category}


def _candidate(words, spans, cui, name, semantic_type):
    return {
        "CandidateScore": "-861",
        "CandidateCUI": cui,
        "CandidateMatched": words,
        "CandidatePreferred": name,
        "SemTypes": [semantic_type],
        "Sources": ["MSH", "MTH"],
        "ConceptPIs": spans,
    }


def as_json(*documents):
    return json.dumps({"AllDocuments": [{"Document": each} for each in documents]})


def as_xml(*documents):
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE MMOs SYSTEM "absent.dtd">\n'
    return head + _element("MMOs", list(documents))


def as_old_xml(*documents):
    return re.sub(r"(?<=[</])\w+(?=>)", lambda t: OLD_TAGS.get(t[0], t[0]), as_xml(*documents))


def _element(name, value):
    if isinstance(value, dict):
        inner = "".join(_element(*item) for item in value.items())
    elif isinstance(value, list):
        child = name.removesuffix("s").replace("MappingCandidate", "Candidate")
        inner = "".join(_element(child, each) for each in value)
    else:
        inner = escape(value)
    return f"<{name}>{inner}</{name}>" + "\n" * isinstance(value, dict)


def _found(each):
    negated = [negation["NegConcPIs"] for negation in each["Negations"]]
    for utterance in each["Utterances"]:
        for phrase in utterance["Phrases"]:
            for candidate in phrase["Candidates"]:
                yield utterance["PMID"], candidate, candidate["ConceptPIs"] in negated


def as_mmi(*documents):
    lines = [
        f"{pmid}|MMI|5.18|{c['CandidatePreferred']}|{c['CandidateCUI']}|[{c['SemTypes'][0]}]|"
        f'["{c["CandidatePreferred"]}"-tx-1-"{c["CandidateMatched"]}"-noun-{int(negated)}]|TX|'
        + ",".join("{StartPos}/{Length}".format(**span) for span in c["ConceptPIs"])
        + "|\n"
        for each in documents
        for pmid, c, negated in _found(each)
    ]
    return "".join(lines)


def as_lite_json(*documents):
    entities = [
        {
            "matchedtext": c["CandidateMatched"],
            "evlist": [
                {
                    "score": 0,
                    "conceptinfo": {
                        "cui": c["CandidateCUI"],
                        "preferredname": c["CandidatePreferred"],
                        "semantictypes": c["SemTypes"],
                    },
                }
            ],
            "docid": f"{pmid}.tx",
            "start": int(c["ConceptPIs"][0]["StartPos"]),
            "length": int(c["ConceptPIs"][0]["Length"]),
            "negated": negated,
        }
        for each in documents
        for pmid, c, negated in _found(each)
    ]
    return json.dumps(entities)
