import itertools
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases, read_csv, write

import s3cas
from s3cas.disorders import labels, scoring
from s3cas.disorders.consistency import harmonize
from s3cas.disorders.crf import viterbi
from s3cas.disorders.lexicon import Lexicon
from s3cas.disorders.normalizer import NO_CONCEPT, Normalizer, Ranking
from s3cas.disorders.passage import Passage
from s3cas.disorders.ranking import Example, learn_ranking
from s3cas.disorders.revision import revise
from s3cas.framework.annotations.spans import fragments
from s3cas.framework.store import SHIPPED, open_model

NAMES = {
    "KID": "kidney failure",
    "HEP": "liver failure",
    "KCY": "kidney cyst",
    "HCY": "liver cyst",
    "LCY": "lung cyst",
    "LUF": "lung failure",
    "LIP": "lip swelling",
    "MOU": "mouth swelling",
    "AOR": "aortic regurgitation|AR",
    "RHE": "rheumatoid arthritis|AR",
    "MYO": "myocardial infarction|MI",
    "MIT": "mitral incompetence|MI",
    "PNE": "pneumonia",
}


@pytest.fixture(scope="module")
def shipped():
    return s3cas.load("disorders")


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    rows = [f"{key}\t{name}\tdsyn" for key, names in NAMES.items() for name in names.split("|")]
    table = write(folder / "t.tsv", "\n".join(["id\tname\ttypes", *rows, "ASP\taspirin\tphsu"]))
    return s3cas.build_vocabulary([table], folder / "built")


@pytest.fixture(scope="module")
def lexicon(vocabulary):
    return Lexicon.build(vocabulary)


def answers(normalizer, mention):
    best = [ranking.best for ranking in normalizer.normalize(mention)]
    return [None if each == NO_CONCEPT else normalizer.lexicon.concept(each).id for each in best]


def learned(lexicon, *examples):
    training = [Example(text, (concept,)) for text, concept in examples]
    return Normalizer(lexicon, learn_ranking(lexicon, training, [], bool, True, 0)[0])


@pytest.mark.parametrize("case", cases("disorders.txt"))
def test_the_shipped_model_finds(shipped, case):
    marked = re.findall(r"\[([^=\]]+)=?([^\]]*)\]", case)
    found = s3cas.select(shipped(re.sub(r"\[|(?:=[^\]]*)?\]", "", case)), "Disorder")
    assert [each.get_covered_text() for each in found] == [text for text, _ in marked]
    for each, (_, name) in zip(found, marked, strict=True):
        assert name in (each.name or "").lower()


@pytest.mark.parametrize("text", ["", " \n", "(", "/", "is", "🙂 a/b (", "and pain", "x" * 5000])
def test_odd_texts_give_a_valid_document(shipped, text):
    found = s3cas.select(shipped(text), "Disorder")
    assert all(0 <= each.begin < each.end <= len(text) for each in found)


def test_a_run_of_terms_is_never_one_huge_mention(shipped):
    found = s3cas.select(shipped("asthma (AB) " * 400), "Disorder")
    assert found
    assert max(each.end - each.begin for each in found) < 200


def test_a_disorder_has_its_assertion_and_rivals_and_is_replaced_by_a_second_run(shipped):
    cas = shipped(shipped("No pneumonia. Has severe asthma."))
    pneumonia, asthma = s3cas.select(cas, "Disorder")
    assert (pneumonia.negated, asthma.negated) == (True, False)
    assert 0 < pneumonia.confidence < 1
    assert len(pneumonia.rivals.elements) == len(pneumonia.rivalScores.elements) == 4
    assert pneumonia.conceptId not in pneumonia.rivals.elements


def test_the_shipped_model_is_small_and_indexes_the_shipped_vocabulary():
    assert sum(path.stat().st_size for path in (SHIPPED / "disorders").iterdir()) <= 4_000_000
    stored = open_model(SHIPPED / "disorders", "disorder model", 1)
    assert stored.manifest["vocabulary"] == s3cas.Vocabulary.open().stored.label


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("failure of the kidneys", ["KID"]),
        ("renal failure", ["KID"]),
        ("pnemonia", ["PNE"]),
        ("PNA", ["PNE"]),
        ("heart attack", ["MYO"]),
        ("AR", ["AOR"]),
        ("liver and kidney cysts", ["HCY", "KCY"]),
        ("aspirin", [None]),
    ],
)
def test_the_lexicon_is_prepared(lexicon, mention, expected):
    assert answers(Normalizer(lexicon), mention) == expected


def test_training_frequency_settles_an_abbreviation(tmp_path):
    table = "id,name,types\nA,alpha beta,dsyn\nA,AB,dsyn\nB,acid burn,dsyn\nB,AB,dsyn"
    lexicon = Lexicon.build(
        s3cas.build_vocabulary([write(tmp_path / "t.csv", table)], tmp_path / "v")
    )
    assert answers(learned(lexicon, ("alpha beta", "A")), "AB") == ["A"]
    assert answers(learned(lexicon, ("acid burn", "B")), "AB") == ["B"]


def test_ranking_learns_a_synonym_and_carries_it_to_other_mentions(lexicon):
    normalizer = learned(lexicon, ("kidney blob", "KCY"), ("liver blob", "HCY"))
    assert normalizer.weights[normalizer.number["blob"]][normalizer.number["cyst"]] > 0
    assert answers(normalizer, "lung blob") == ["LCY"]
    otherwise = learned(lexicon, ("kidney blob", "KID"), ("liver blob", "HEP"))
    assert answers(otherwise, "lung blob") == ["LUF"]


@pytest.mark.parametrize(("count", "expected"), [(4, False), (5, True)])
def test_a_frequent_cui_less_mention_becomes_a_name(lexicon, count, expected):
    ranking = learned(lexicon, *[("lung function", "CUI-less")] * count).rank("lung function")
    assert (ranking.exact and ranking.best == NO_CONCEPT) == expected


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"b c d": (1, 0.56)}, (1, 4)),
        ({"b c d": (1, 0.54)}, (2, 4)),
        ({"b c d": (1, 0.5, True)}, (1, 4)),
        ({"c d e": (1, 0.56)}, (2, 5)),
        ({"c d e": (1, 0.5, True)}, (2, 4)),
        ({"d": (0, 0.81)}, (3, 4)),
        ({"d": (0, 0.79)}, (2, 4)),
        ({"d": (1, 0.9), "c": (0, 1.0)}, (2, 4)),
    ],
)
def test_boundaries_move_at_the_papers_thresholds(others, expected):
    def rank(text):
        concept, score, *exact = ({"c d": (0, 0.5)} | others).get(text, (9, 0.0))
        return Ranking((concept,), (score,), bool(exact))

    passage = Passage("z b c d e", [0, 2, 4, 6, 8], [1, 3, 5, 7, 9], [""] * 5, [0, 5], {})
    assert revise(passage, [((2, 4),)], rank) == [(expected,)]


@pytest.mark.parametrize(
    ("marked", "definitions", "expected"),
    [
        ("[cancer of the breast] ( BC ) , BC", {}, ["cancer of the breast", "BC", "BC"]),
        ("[lack of acid lipase] ( AL ) , AL", {"AL": "acid lipase"}, ["lack of acid lipase"]),
        ("acid lipase ( [AL] )", {"AL": "acid lipase"}, []),
        ("[Zed Yon ( ZY ) disease] , [ZY]", {"ZY": "Zed Yon"}, ["Zed Yon ( ZY ) disease", "ZY"]),
        ("[XYZ] , XYZ , XYZ", {}, ["XYZ"] * 3),
        ("[XYZ] , XYZ , XYZ , XYZ", {}, ["XYZ"]),
        ("[gout ( left] foot )", {}, []),
    ],
)
def test_mentions_agree_with_the_rest_of_the_document(marked, definitions, expected):
    words, text = marked.split(), re.sub(r"[][]", "", marked)
    begins, ends = zip(*(found.span() for found in re.finditer(r"\S+", text)), strict=True)
    passage = Passage(text, begins, ends, [""] * len(words), [0, len(words)], definitions)
    starts = [place for place, word in enumerate(words) if word[0] == "["]
    stops = [place for place, word in enumerate(words, 1) if word[-1] == "]"]
    spans = [(run,) for run in zip(starts, stops, strict=True)]
    assert list(map(passage.covered, harmonize(passage, spans))) == expected


@pytest.mark.parametrize(
    "spans",
    [
        [((0, 1),), ((1, 3),), ((3, 6),)],
        [((0, 2), (4, 5))],
        [((0, 1), (3, 4)), ((2, 4),)],
        [((0, 1), (5, 6)), ((2, 3), (5, 6)), ((4, 6),)],
        [((0, 1), (2, 3)), ((4, 5), (6, 7))],
    ],
)
def test_labels_keep_adjacent_shared_and_discontinuous_mentions(spans):
    labelled = [each for each in enumerate(labels.encode(spans, 7)) if each[1] != "O"]
    assert sorted(labels.decode(labelled)) == spans


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 1000))
def test_viterbi_finds_each_sentences_best_path(lengths, seed):
    chance = np.random.default_rng(seed)
    scores, moves = chance.normal(size=(sum(lengths), 3)), chance.normal(size=(3, 3))
    bounds, expected = [0, *itertools.accumulate(lengths)], []
    for start, stop in itertools.pairwise(bounds):
        paths = np.array(list(itertools.product(range(3), repeat=stop - start)))
        totals = scores[np.arange(start, stop), paths].sum(1) + moves[
            paths[:, :-1], paths[:, 1:]
        ].sum(1)
        expected += paths[totals.argmax()].tolist()
    assert viterbi(scores, moves, bounds).tolist() == expected


def test_the_measures_are_the_shared_tasks():
    a, b, none = frozenset("A"), frozenset("B"), frozenset(["CUI-less"])
    gold = {((0, 4),): a, ((5, 9),): none, ((10, 12), (20, 22)): b, ((30, 34),): a}
    found = {((0, 4),): a, ((5, 9),): a, ((13, 19),): a, ((21, 25),): a, ((34, 36),): none}
    figures = scoring.measures(scoring.tally(gold, found))
    assert (figures["strict"]["precision"], figures["strict"]["recall"]) == (2 / 5, 2 / 4)
    assert (figures["relaxed"]["precision"], figures["relaxed"]["recall"]) == (3 / 5, 3 / 4)
    assert (figures["strict_accuracy"], figures["relaxed_accuracy"]) == (1 / 4, 1 / 2)
    assert (figures["concepts"]["precision"], figures["concepts"]["recall"]) == (1, 1 / 2)


def write_gold(folder):
    for number, (site, key) in enumerate([("kidney", "KID"), ("liver", "HEP")] * 6):
        text = f"No lip or mouth swelling. Has Zyxwinkle {site} failure. Seen by Qwertzuk {number}."
        mentions = ["LIP||3||6||16||24", "MOU||10||24", f"{key}||30||{text.index('. Seen')}"]
        write(folder / f"{number}.txt", text)
        write(
            folder / f"{number}.pipe", "".join(f"{number}.txt||Disorder||{m}\n" for m in mentions)
        )


def test_train_evaluate_and_run_with_ones_own_vocabulary(command, tmp_path, vocabulary):
    write_gold(tmp_path / "gold")
    write(tmp_path / "gold" / "unlabelled.txt", "Has pneumonia.")
    own = ["--vocabulary", vocabulary.stored.folder]
    assert (
        "1 documents come without" in command("train", "disorders", "gold", *own, "-o", "m").stderr
    )
    done = command("evaluate", "disorders", "gold", "--model", "m", *own, "--json", "-j", 2)
    systems = json.loads(done.stdout)["systems"]
    assert systems["disorders"]["strict"]["f_score"] == systems["disorders"]["strict_accuracy"] == 1
    assert systems["metamap_style"]["strict"]["recall"] == pytest.approx(1 / 3)

    write(tmp_path / "a.txt", "No lip or mouth swelling.")
    run = ["run", "a.txt", "-p", "disorders", *own, "--set", "disorders.model=m"]
    command(*run, "--format", "csv", "-o", "table")
    table = read_csv(tmp_path / "table" / "mappings.csv")
    rows = [(row["concept_id"], row["negated"]) for row in table]
    assert rows == [("LIP", "true"), ("MOU", "true")]
    command(*run, "-o", "xmi")
    [document] = s3cas.read(tmp_path / "xmi")
    assert fragments(s3cas.select(document.to_cas(), "Disorder")[0]) == ((3, 6), (16, 24))


@pytest.mark.parametrize("keep_words", [False, True])
def test_a_model_holds_no_name_unless_asked(tmp_path, vocabulary, keep_words):
    write_gold(tmp_path / "gold")
    options = {"vocabulary": vocabulary.stored.folder, "keep_words": keep_words}
    s3cas.train_disorders(tmp_path / "gold", tmp_path / "m", **options)
    stored = open_model(tmp_path / "m", "disorder model", 1)
    content = b"".join(stored.array(name).tobytes() for name in stored.manifest["arrays"])
    assert bool(re.search(b"zyx|qwer|tzuk", content)) == keep_words


def test_the_shipped_model_takes_another_vocabulary(command, tmp_path, vocabulary):
    write(tmp_path / "a.txt", "Has renal failure.")
    own = ["--vocabulary", vocabulary.stored.folder]
    run = ["run", "a.txt", "-p", "disorders", *own, "--format", "pipe"]
    assert "indexed now" in command(*run, "-o", "slow").stderr
    command("train", "disorders", "--from", "disorders", *own, "-o", "m")
    assert not command(*run, "--set", "disorders.model=m", "-o", "quick").stderr
    for folder in ("slow", "quick"):
        assert (tmp_path / folder / "a.pipe").read_text() == "a.txt||Disease_Disorder||KID||4||17\n"


@pytest.mark.parametrize("action", [["train", "disorders", "-o", "m"], ["evaluate", "disorders"]])
def test_notes_without_gold_are_refused(command, tmp_path, action):
    write(tmp_path / "a.txt", "Has asthma.")
    assert "no gold disorders" in command(*action, "a.txt", status=2).stderr
