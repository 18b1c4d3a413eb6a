import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import covered, write

import s3cas
from s3cas.framework.formats.brackets import read_trees
from s3cas.tagging.gold import read_gold
from s3cas.tagging.model import Sentence

GOLD = [
    Sentence(["Ödem", "(", "mild", ")", "."], ["NN", "-LRB-", "JJ", "-RRB-", "."]),
    Sentence(["BP", "120/80", "#", "a_b"], ["NN", "CD", "SYM", "NN"]),
]


def conllu(sentences):
    return "".join(
        "".join(
            f"{n}\t{word}\t_\tX\t{tag}\t_\t0\t_\t_\t_\n"
            for n, (word, tag) in enumerate(zip(*sentence, strict=True), 1)
        )
        + "\n"
        for sentence in sentences
    )


def joined(pair, between, line):
    return lambda sentences: "".join(
        line.format(between.join(map(pair.format, *sentence))) for sentence in sentences
    )


def penn(between, line):
    def escaped(word):
        return word.replace("(", "-LRB-").replace(")", "-RRB-")

    render = joined("({1} {0})", between, line)
    return lambda sentences: render([(map(escaped, words), tags) for words, tags in sentences])


FORMATS = {
    "a.conllu": conllu,
    "a.tt": joined("{}\t{}", "\n", "{}\n\n"),
    "a.vert": joined('"{}"\t"{}"', "\n", "{}\n\n"),
    "a.vrt": joined("{}\t{}\tlemma", "\n", "<s n='1'>\n{}\n</s>\n"),
    "a.pos": joined("{}_{}", " ", "{}\n"),
    "a.tagged": joined("{}/{}", " ", "{}\n"),
    "a.trees": penn(" ", "( (S (NP (-NONE- *)) {}) )\n"),
    "a.mrg": penn("\n    ", "(ROOT\n  (S\n    {}))\n\n"),
}
SAVED_AS = {
    "plain": lambda name, text: (name, text),
    "windows": lambda name, text: (name.upper(), "\ufeff" + text.replace("\n", "\r\n")),
    "utf-16": lambda name, text: (name, text.encode("utf-16")),
    "cut short": lambda name, text: (name, text.rstrip()),
    "txt": lambda name, text: ("a.txt", text),
    "conll.gz": lambda name, text: ("a.conll.gz", gzip.compress(text.encode())),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_sentences(tmp_path, name, saved):
    file, content = SAVED_AS[saved](name, FORMATS[name](GOLD))
    write(tmp_path / file, content)
    gold = read_gold(tmp_path)
    assert (gold.sentences, gold.summary.failures) == (GOLD, [])


WORDS = st.text("aZ9é🙂.,()-/_", min_size=1, max_size=5)
TAGS = st.sampled_from(["NN", "$.", "PRP$", ",", "LATIN"])


@given(
    st.sampled_from(list(FORMATS)),
    st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=4), min_size=1, max_size=3),
)
def test_tokens_cover_their_words(tmp_path, name, pairs):
    sentences = [Sentence(*map(list, zip(*sentence, strict=True))) for sentence in pairs]
    [document] = s3cas.read(write(tmp_path / name, FORMATS[name](sentences)))
    cas = document.to_cas()
    found = [(token.get_covered_text(), token.pos) for token in s3cas.select(cas, "Token")]
    assert found == sum(pairs, [])
    assert covered(cas, "Sentence") == [" ".join(sentence.words) for sentence in sentences]


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("a.conllu", "1\tSecret\n\n"),
        ("a.tt", "Secret\n\n"),
        ("a.pos", "Secret was_VBD\n"),
        ("a.trees", "( (S (NN Secret)\n"),
        ("a.trees", "( (S (NN Secret word)))\n"),
    ],
)
def test_a_broken_sentence_costs_no_other(tmp_path, name, broken):
    before = FORMATS[name](GOLD[:1])
    gold = read_gold(write(tmp_path / name, before + broken + FORMATS[name](GOLD[1:])))
    [failure] = gold.summary.failures
    assert gold.sentences == GOLD
    assert f"line {before.count(chr(10)) + 1}:" in failure and "Secret" not in failure


def test_conllu_keeps_documents_spacing_and_contractions(tmp_path):
    rows = [
        "# newdoc id = one",
        "1-2 don't _ _ _ _ _ _ _ _",
        "1 do _ AUX VBP _ _ _ _ _",
        "2 n't _ PART RB _ _ _ _ _",
        "2.1 gap _ X X _ _ _ _ _",
        "3 go _ VERB _ _ _ _ _ SpaceAfter=No",
        "4 . _ PUNCT . _ _ _ _ _",
        "",
        "# newdoc id = two",
        "1-2 im _ _ _ _ _ _ _ _",
        "1 in _ ADP APPR _ _ _ _ _",
        "2 dem _ DET ART _ _ _ _ _",
    ]
    path = write(tmp_path / "a.conllu", "\n".join(rows))
    assert [(d.id, d.text) for d in s3cas.read(path)] == [("one", "don't go."), ("two", "im")]
    assert read_gold(path).sentences == [
        (["do", "n't", "go", "."], ["VBP", "RB", "VERB", "."]),
        (["im"], ["APPRART"]),
    ]


def test_a_vertical_file_without_boundaries_is_cut_at_final_punctuation(tmp_path):
    path = write(tmp_path / "a.tt", "%% a comment\n" + "Gut\t\tADJD\n.\t\t$.\n" * 150)
    assert read_gold(path).sentences == [(["Gut", "."], ["ADJD", "$."])] * 150


def test_trees_keep_their_structure_and_a_very_deep_one_is_refused():
    [(_, tree)] = read_trees(["( (S (NP-SBJ-1 (-NONE- *)) (VP (VB Rest))) )"])
    assert [child.label for child in tree.children[0].children] == ["NP-SBJ-1", "VP"]
    assert [leaf.word for leaf in tree.leaves()] == ["*", "Rest"]
    [(_, deep)] = read_trees(["(NP " * 5000 + "(NN x)" + ")" * 5000])
    assert "more than 200 deep" in str(deep)


def test_notes_are_not_taken_for_gold(tmp_path):
    path = write(tmp_path / "note.txt", "Plan: rest.\nBP 120/80 today, and no pain.\n")
    with pytest.raises(s3cas.S3casError, match="no tagged tokens"):
        read_gold(path)


def test_dkpro_tokens_are_gold(tmp_path):
    from cassis import Cas, TypeSystem

    types, package = TypeSystem(), "de.tudarmstadt.ukp.dkpro.core.api"
    pos = types.create_type(f"{package}.lexmorph.type.pos.POS")
    token = types.create_type(f"{package}.segmentation.type.Token")
    types.create_type(f"{package}.segmentation.type.Sentence")
    types.create_feature(pos, "PosValue", "uima.cas.String")
    types.create_feature(token, "pos", pos)
    cas = Cas(types, sofa_string="No pain")
    cas.add(tag := pos(begin=3, end=7, PosValue="NN"))
    cas.add_all([token(begin=0, end=2), token(begin=3, end=7, pos=tag)])
    cas.to_xmi(tmp_path / "a.xmi")
    types.to_xml(tmp_path / "TypeSystem.xml")
    assert read_gold(tmp_path).sentences == [(["pain"], ["NN"])]


def test_ctakes_tokens_are_gold(data):
    folder = data / "interop" / "ctakes"
    corpus = s3cas.read(folder / "output", typesystem=folder / "TypeSystem.xml")
    pairs = {pair for s in read_gold(corpus).sentences for pair in zip(*s, strict=True)}
    assert ("the", "DT") in pairs
