"""The peers of each row. Where a text stands in place of them, it says why there is none."""

from benchmarks.speed.jobs import Job

Peers = list[Job] | str

NO_CHOICE = "chooses no sense and writes nothing"
NO_OUTPUT = "writes nothing"
PARSES = "only parses, and makes no CAS"
READY = "gets its rows or objects ready-made"
MEDCAT = ("en_core_web_md",)
SPACY = ("en_core_web_sm",)
DEFAULT_PIPER = "org/apache/ctakes/clinical/pipeline/DefaultFastPipeline.piper"


def mmlite(mode: str, sample: str, call: str, less: str = "") -> Job:
    function, *options = call.split()
    call = " ".join([f"run_mmlite.{function} {{mmlite_index}}", *options])
    return Job("mmlite", mode, sample, call, less, SPACY if "tagger" in options else ())


def medcat(mode: str, sample: str, call: str, less: str = "") -> Job:
    return Job("medcat", mode, sample, f"run_medcat.{call} {{medcat_pack}}", less, MEDCAT)


def ctakes(mode: str, sample: str, timed: str, less: str = "", piper: str = DEFAULT_PIPER) -> Job:
    warm_up = "short_warm_up" if sample == "few" else "warm_up"
    call = f"annotate {piper} {timed} {{ctakes_dictionary}} {{{warm_up}}}"
    return Job("ctakes", mode, sample, call, less)


def fastest_mmlite(sample: str) -> Job:
    return mmlite("no tagger, preloaded", sample, "annotate preloaded", NO_CHOICE)


def loads(system: str, function: str, sample: str, less: str = PARSES) -> Job:
    return Job(system, function.replace("_", " "), sample, f"run_formats.read {function}", less)


def dumps(system: str, function: str, sample: str, less: str = READY) -> Job:
    return Job(system, function.replace("_", " "), sample, f"run_formats.write {function}", less)


FASTEST_MODES = [
    fastest_mmlite("notes"),
    medcat("spaCy tokenizer", "notes", "annotate spacy", NO_OUTPUT),
]
# Which mode is fastest depends on the version and the vocabulary, so several are timed.
DEFAULT_PIPELINE = [
    *FASTEST_MODES,
    mmlite("no tagger", "notes", "annotate", NO_CHOICE),
    mmlite("tagger, preloaded", "notes", "annotate tagger preloaded", NO_CHOICE),
    medcat("regex tokenizer", "notes", "annotate regex", NO_OUTPUT),
    ctakes("default pipeline", "few", ".", NO_CHOICE),
    ctakes(
        "default pipeline as far as the lookup",
        "some",
        "Segment|Sentence|Tokenizer|POSTagger|Chunk|TermAnnotator",
        f"asserts nothing, {NO_CHOICE}",
    ),
]

PARSER = ctakes(
    "from text to OpenNLP's trees", "few", ".", "restores no missing words", "parser.piper"
)

PIPELINES: dict[str, Peers] = {
    "clinical-en": [fastest_mmlite("some")],
    "disorders": [fastest_mmlite("some")],
    "parse": [PARSER],
    "clinical-de": "no peer: none of them has German clinical models; no vocabulary",
    "metamap": "no peer chooses among MetaMap's candidates; three notes, repeated",
    "s3-paper": "no peer chooses among MetaMap's candidates; three notes, repeated",
    "ctakes": "no peer chooses among cTAKES's concepts",
    "convert": "its peers are those of the XMI reader and writer",
}

METAMAP_XML = [loads("lxml", way, "metamap_xml") for way in ("xml_tree", "xml_stream")]

ANNOTATORS: dict[str, Peers] = {
    "sentences": [
        Job("spacy", "sentencizer", "some", "run_spacy.sentences", "goes by punctuation alone"),
        Job("nltk", "Punkt and Treebank", "some", "run_nltk.sentences", "gives strings only"),
        Job("medspacy", "PyRuSH", "some", "run_medspacy.sentences"),
        mmlite("sentences and tokens", "some", "sentences", "goes by a list of short forms"),
    ],
    "sections": [Job("medspacy", "sectionizer", "some", "run_medspacy.sections")],
    "tagger": [
        Job("spacy", "small model", "some", "run_spacy.component tagger", needs=SPACY),
        Job("nltk", "perceptron", "some", "run_nltk.tagger {gold_tags}"),
        ctakes("POSTagger", "some", "POSTagger"),
    ],
    "concepts": [
        Job("spacy", "PhraseMatcher", "some", "run_spacy.lookup {rrf}", "gives bare exact matches"),
        mmlite("lookup", "some", "step find_matches"),
        medcat("lookup", "some", "step ner"),
        ctakes("fast lookup", "some", "TermAnnotator"),
    ],
    "features": "no peer has this step",
    "medications": "no peer here reads doses",
    "measurements": "no peer here reads values",
    "s3": [medcat("linker", "some", "step linking")],
    "assertion": [
        Job("medspacy", "ConText", "some", "run_medspacy.context {rrf}"),
        mmlite("NegEx", "some", "step detect_negations", "finds negation only"),
    ],
    "disorders": [
        Job("spacy", "NER", "some", "run_spacy.component ner", "gives no concept", SPACY),
        fastest_mmlite("some")._replace(less="finds listed names only, but starts from raw text"),
    ],
    "parser": [PARSER],
    "metamap": METAMAP_XML,
    "ctakes": "no peer has this step",
}

READERS: dict[str, Peers] = {
    "text": [loads("stdlib", "text", "some", "only decodes UTF-8, and makes no CAS")],
    "csv": [loads("stdlib", "csv_rows", "as_csv"), loads("pandas", "csv_frame", "as_csv")],
    "jsonl": [loads("stdlib", "json_lines", "as_jsonl")],
    "parquet": [loads("pyarrow", "parquet", "as_parquet")],
    "xlsx": [loads("openpyxl", "xlsx", "as_xlsx")],
    "html": [loads("lxml", "html", "as_html", "joins the text with no regard to lines")],
    "rtf": [loads("striprtf", "rtf", "as_rtf", "keeps hidden text, and makes no CAS")],
    "docx": [loads("lxml", "docx", "as_docx")],
    "hl7": [loads("hl7", "hl7_messages", "as_hl7")],
    "fhir": [loads("stdlib", "fhir", "as_fhir")],
    "cda": [loads("lxml", "xml_tree", "as_cda")],
    "xmi": [loads("dkpro-cassis", "xmi", "written_xmi", "")],
    "tar": [loads("dkpro-cassis", "tar", "written_tar", "")],
    "json": [loads("dkpro-cassis", "json_cas", "written_json", "")],
    "metamap": METAMAP_XML,
    "conll": [loads("nltk", "columns", "as_conll")],
    "conllu": [loads("conllu", "conllu", "as_conllu")],
    "penn": [loads("nltk", "trees", "written_penn")],
    "vertical": [loads("nltk", "columns", "as_vertical")],
    "tagged": [loads("nltk", "word_tags", "as_tagged")],
    "pubtator": [loads("bioc", "pubtator", "written_pubtator")],
    "brat": [loads("bioc", "brat", "written_brat")],
    "pipe": [loads("stdlib", "pipes", "written_pipe")],
    "anafora": [loads("anaforatools", "anafora", "as_anafora")],
    "ehost": [loads("lxml", "xml_tree", "written_ehost")],
    "inception": [loads("lxml", "inception", "written_inception")],
}

WRITERS: dict[str, Peers] = {
    "xmi": [dumps("dkpro-cassis", "xmi", "written_xmi", "")],
    "tar": [dumps("dkpro-cassis", "xmi", "written_xmi", "does not compress")],
    "json": [dumps("dkpro-cassis", "json_cas", "written_json", "")],
    "ctakes": [dumps("dkpro-cassis", "xmi", "written_ctakes", "gets the CAS ready-converted")],
    "inception": [dumps("lxml", "inception", "written_inception")],
    "ehost": [dumps("lxml", "xml_tree", "written_ehost")],
    "csv": [dumps("stdlib", "csv_rows", "written_csv")],
    "cohort": [dumps("stdlib", "csv_rows", "written_csv", "writes CSV, without the notes")],
    "omop": [dumps("stdlib", "csv_rows", "written_omop")],
    "jsonl": [dumps("stdlib", "json_lines", "written_jsonl")],
    "parquet": [dumps("stdlib", "csv_rows", "written_csv", "writes CSV")],
    "fhir": [dumps("stdlib", "json_lines", "written_jsonl", "writes the tables' rows")],
    "html": [Job("spacy", "displaCy", "written_pubtator", "run_spacy.html", "marks spans only")],
    "penn": [dumps("nltk", "trees", "written_penn")],
    "pubtator": [dumps("bioc", "pubtator", "written_pubtator")],
    "brat": [dumps("bioc", "brat", "written_brat")],
    "pipe": [dumps("stdlib", "pipes", "written_pipe")],
}

UNSAVED = "saves no model"
PERCEPTRON = Job("nltk", "perceptron", "gold_tags", "run_nltk.train_perceptron", UNSAVED)

TRAINERS: dict[str, Peers] = {
    "vocabulary": [
        Job("mmlite", "index", "rrf", "run_mmlite.build"),
        Job("medcat", "concept database", "rrf", "run_medcat.build", UNSAVED, MEDCAT),
    ],
    "schema": [
        medcat(f"self-training, {tokenizer} tokenizer", "medcat_training", f"train {tokenizer}")
        for tokenizer in ("spacy", "regex")
    ],
    "sentences": [Job("nltk", "Punkt", "gold_tags", "run_nltk.train_punkt", "uses no labels")],
    "tagger-tnt": [Job("nltk", "TnT", "gold_tags", "run_nltk.train_tnt", UNSAVED), PERCEPTRON],
    "tagger-brill": [PERCEPTRON],
    "tagger-network": [PERCEPTRON],
    "disorders": [
        Job("python-crfsuite", "", "gold_mentions", "run_crfsuite.train", "learns no concepts")
    ],
    "parser": [Job("ctakes", "OpenNLP's parser", "gold_trees", "train", UNSAVED)],
}
