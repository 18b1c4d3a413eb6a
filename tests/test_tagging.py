import json
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from lxml import etree
from support import any_text, cases, write

import s3cas
from s3cas.framework.store import SHIPPED
from s3cas.tagging.gold import read_gold
from s3cas.tagging.lexicon import LexiconTagger, read_lexicon
from s3cas.tagging.model import METHODS, Sentence, open_tagger
from s3cas.tagging.privacy import Privacy
from s3cas.tagging.tnt import TnT
from s3cas.tagging.training import trainer

CORPUS = Path(__file__).parent.parent / "examples" / "tagged"
MARK = re.compile(r"\|([A-Z]+)")


def pipeline_in(folder, language="en", **settings):
    text = f"language: {language}\nannotators: [sentences, tagger]"
    return s3cas.load(
        write(folder / "p.yaml", text), settings={f"tagger.{k}": v for k, v in settings.items()}
    )


def tags(pipeline, text):
    return [token.pos for token in s3cas.select(pipeline(text), "Token")]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    return {each: pipeline_in(tmp_path_factory.mktemp(each), each) for each in ("en", "de")}


@pytest.fixture(scope="module", params=METHODS)
def trained(request):
    sentences = read_gold(CORPUS).sentences
    for who, what in product(["He", "She", "It"], ["cough", "rash", "fall"]):
        sentences.append(
            Sentence([who, "reports", "a", what, "."], ["PRP", "VBZ", "DT", "NN", "."])
        )
    for how in ["clear", "normal", "old", "late"] * 4:
        words = ["The", "reports", "are", how, "."]
        sentences.append(Sentence(words, ["DT", "NNS", "VBP", "JJ", "."]))
    return trainer(request.param)(sentences * 2, Privacy())


@pytest.mark.parametrize("case", cases("tags.txt"))
def test_cases(shipped, case):
    language, marked = case.split(" ", 1)
    tokens = s3cas.select(shipped[language](MARK.sub("", marked)), "Token")
    found = {token.end: token.pos for token in tokens}
    expected = {len(MARK.sub("", marked[: m.start()])): m[1] for m in MARK.finditer(marked)}
    assert {end: found.get(end) for end in expected} == expected


@given(any_text(max_size=40))
def test_every_token_gets_a_tag(shipped, text):
    assert all(tags(shipped["en"], text))


def test_clitics_may_be_joined_or_split():
    tagger = LexiconTagger(open_tagger(SHIPPED / "tagger-en")[0], {})
    assert tagger.tag_sentences([["She", "doesn’t", "smoke"], ["She", "does", "n't", "smoke"]]) == [
        ["PRP", "VBZ", "VB"],
        ["PRP", "VBZ", "RB", "VB"],
    ]


def test_context_decides_and_unknown_words_are_guessed(trained):
    sentences = ["He reports a cough .", "The reports are clear .", "She was intubated ."]
    assert LexiconTagger(trained, {}).tag_sentences([s.split() for s in sentences])[:2] == [
        ["PRP", "VBZ", "DT", "NN", "."],
        ["DT", "NNS", "VBP", "JJ", "."],
    ]
    assert LexiconTagger(trained, {}).tag(sentences[2].split(), [0, 4])[2] in ("VBN", "VBD")
    assert trained.knows("cough") and not trained.knows("intubated")


def test_a_sentence_is_tagged_alike_in_any_batch(trained):
    tagger = LexiconTagger(trained, {})
    sentences = [sentence.words for sentence in read_gold(CORPUS).sentences]
    sentences.append(["pain", "and"] * 1500)
    alone = [tagger.tag_sentences([sentence])[0] for sentence in sentences]
    assert tagger.tag_sentences(sentences * 3) == alone * 3
    assert tagger.tag([], [0]) == []


def test_a_stored_model_tags_alike(trained, tmp_path):
    trained.save(tmp_path / "m", {})
    sentences = [s.words[::step] for s in read_gold(CORPUS).sentences for step in (1, -1)]
    restored = LexiconTagger(open_tagger(tmp_path / "m")[0], {})
    assert restored.tag_sentences(sentences) == LexiconTagger(trained, {}).tag_sentences(sentences)


def test_a_lexicon_limits_words_and_context_chooses(trained):
    lexicon = {"cough": ["JJ"], "reports": ["NNS", "VBZ"], "situ": ["LATIN"]}
    sentences = ["He reports a Cough", "The reports are normal", "situ"]
    one, two, three = LexiconTagger(trained, lexicon).tag_sentences([s.split() for s in sentences])
    assert (one[1], one[3], two[1], three) == ("VBZ", "JJ", "NNS", ["LATIN"])


def test_the_beam_finds_the_likeliest_path():
    tagger = TnT.train(read_gold(CORPUS).sentences, Privacy())
    words = ["We", "closed", "blorfs", "reports"]
    columns = [tagger._emissions(word, n == 0, ()) for n, word in enumerate(words)]
    edge = 2 * len(tagger.tags)

    def score(path):
        states = [edge, edge, *(state for state, _ in path), edge]
        steps = zip(states, states[1:], states[2:], strict=False)
        return sum(tagger._transitions(a, b)[c] for a, b, c in steps) + sum(e for _, e in path)

    best = max(product(*columns), key=score)
    assert tagger.choose(words, [0, 4], {}) == [state // 2 for state, _ in best]


def test_tnt_looks_two_tags_back():
    corpus = [
        Sentence(["a", "b", "x"], ["A", "B", "P"]),
        Sentence(["c", "b", "x"], ["C", "B", "Q"]),
    ]
    tagger = LexiconTagger(TnT.train(corpus * 5, Privacy()), {})
    assert tagger.tag_sentences([s.words for s in corpus]) == [s.tags for s in corpus]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# mine\nbid RB\n\nreports VBZ\nreports NNS\n"),
        ("a.tsv", "\ufeffWord\tTags\r\nbid\tRB\t\r\n\t\r\nreports\tVBZ NNS\r\n"),
        ("a.csv", 'word,tag\n"bid",RB\n,\nreports,VBZ,NNS\n'),
        ("a.csv", "bid;RB\nreports;VBZ NNS\n"),
        ("a.lex", "%% counts\nbid\t\t3\tRB\t3\nreports\t5\tVBZ\t4\tNNS\t1\n"),
    ],
)
def test_lexicon_files(tmp_path, name, content):
    assert read_lexicon(write(tmp_path / name, content)) == {
        "bid": ["RB"],
        "reports": ["VBZ", "NNS"],
    }


def test_the_annotator_takes_a_lexicon(tmp_path, caplog):
    lexicon = write(tmp_path / "words.txt", "pain JJ\nsitu LATIN\n")
    assert tags(pipeline_in(tmp_path, lexicon=lexicon), "pain and situ") == ["JJ", "CC", "LATIN"]
    assert "tags that the model lacks: LATIN" in caplog.text
    with pytest.raises(s3cas.S3casError, match="words.txt: line 2: expected a word"):
        pipeline_in(tmp_path, lexicon=write(lexicon, "pain JJ\nsitu\n"))


@pytest.mark.parametrize("method", METHODS)
def test_a_model_holds_no_name_or_number_unless_asked(tmp_path, method):
    lines = (CORPUS / "notes.pos").read_text(encoding="utf-8")
    lines += "Quixbrough_NNP reports_NNS 19570312_CD Xu_NNP Quixbrough-Xu_NNP pain_NN\n" * 30
    corpus = write(tmp_path / "a.pos", lines)

    def stored(**options):
        s3cas.train_tagger(corpus, tmp_path / "m", method=method, **options)
        model = open_tagger(tmp_path / "m")[1]
        names = {"words", "suffixes", "rule_words", "features"} & set(model.manifest["arrays"])
        return " ".join(line for name in names for line in model.lines(name)).lower()

    held = stored()
    assert "pain" in held and not re.search(r"quix|rough|xu\b|1957|0312", held)
    if method == "tnt":
        assert "quixbrough" in stored(all_words=True)


def test_train_run_and_evaluate_with_a_medical_tagset(command, tmp_path):
    write(tmp_path / "gold.txt", "1._ENUM Ulcus_LATIN duodeni_LATIN siehe_VVIMP oben_FDSREF\n" * 4)
    write(tmp_path / "note.txt", "Ulcus duodeni siehe oben")
    pipeline_in(tmp_path)
    command("train", "tagger", "gold.txt", "-o", "m", "--all-words")
    command("run", "note.txt", "-o", "out", "-p", "p.yaml", "--set", "tagger.model=m")
    assert read_gold(tmp_path / "out").sentences[0].tags == ["LATIN", "LATIN", "VVIMP", "FDSREF"]

    write(tmp_path / "test.pos", "Ulcus_LATIN duodeni_LATIN siehe_VVIMP unten_ADV\nbroken\n")
    done = command("evaluate", "tagger", "test.pos", "--model", "m", "--json", status=1)
    report = json.loads(done.stdout)
    figures = ("accuracy", "known_accuracy", "unknown_accuracy", "unknown_share", "outside_tagset")
    assert [report[name] for name in figures] == [0.75, 1, 0, 0.25, 1]
    assert "line 2" in done.stderr
    assert (
        "ADV tagged as"
        in command("evaluate", "tagger", "test.pos", "--model", "m", status=1).stdout
    )


def test_learning_curves_rise_and_are_drawn(command, tmp_path):
    options = ["--method", "tnt", "--method", "brill", "--folds", 4, "--sizes", "10,5000", "--json"]
    done = command("evaluate", "tagger", CORPUS, *options, "--plot", "plots/c.svg")
    for few, many in json.loads(done.stdout)["curves"].values():
        assert few["accuracy"] < many["accuracy"] and few["unknown_share"] > many["unknown_share"]
    assert len(etree.parse(tmp_path / "plots" / "c.svg").findall("{*}polyline")) == 6


def test_learning_curves_never_test_on_what_they_trained_on(tmp_path):
    lines = [f"{a}{b}_NN" for a, b in product("abcde", repeat=2)]
    report = s3cas.tagger_learning_curves(write(tmp_path / "a.pos", "\n".join(lines)), folds=5)
    assert {point["unknown_share"] for point in report["curves"]["tnt"]} == {1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--folds", "1"], "at least 2 folds"),
        (["--plot", "c.png"], "ends in .svg"),
        (["--folds", "50"], "there are 20"),
        (["--folds", "2", "--model", "tagger-de"], "leave out --model"),
        (["--model", "starter"], "not a tagger"),
        (["--lexicon", "absent.txt"], "absent.txt"),
    ],
)
def test_refusals(command, options, message):
    assert message in command("evaluate", "tagger", CORPUS, *options, status=2).stderr


def test_tagging_imports_no_training_library(tmp_path):
    s3cas.train_tagger(CORPUS, tmp_path / "m", method="brill")
    pipeline_in(tmp_path)
    code = (
        "import s3cas, sys\n"
        "for model in 'm', 'tagger-en':\n"
        "    s3cas.load('p.yaml', settings={'tagger.model': model})('a')\n"
        "assert not {'nltk', 'sklearn', 'jax'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_lexicon_as_a_spreadsheet_saves_it(tmp_path):
    path = write(tmp_path / "a.tsv", 'Ours\n\n"Tags";"Word";"Remark"\n"VBZ NNS";"reports";"seen"\n')
    assert read_lexicon(path) == {"reports": ["VBZ", "NNS"]}
