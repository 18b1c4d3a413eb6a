"""The installed `s3cas serve`, on loopback."""

import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import cassis
import pytest
from exports import annotated, serving
from foreign import FOREIGN, HARD_NOTES, foreign_file
from support import covered, write

import s3cas
from s3cas.framework.typesystem import typesystem
from s3cas.writers.rows import TABLES

pytest.importorskip("fastapi")

from s3cas.service import messages, recommender, server  # noqa: E402

TOKEN = "a-token-for-these-tests"
DKPRO = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
LAYER = "webanno.custom.Anything"
TEXT, XML, JSON = (
    {"Content-Type": t} for t in ("text/plain", "application/xml", "application/json")
)


def client(port):
    def ask(path, body=None, headers=None, status=200):
        if isinstance(body, dict):
            body, headers = json.dumps(body), JSON | (headers or {})
        body = body.encode() if isinstance(body, str) else body
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers or TEXT)
            reply = connection.getresponse()
            content = reply.read().decode()
        assert reply.status == status, content
        assert reply.headers["Cache-Control"] == "no-store"
        return json.loads(content) if content.startswith("{") else content

    return ask


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("service") / "log", "--max-body", 2) as port:
        yield client(port)


@pytest.mark.parametrize("text", HARD_NOTES.values(), ids=HARD_NOTES)
def test_text_gets_what_the_library_gives(ask, pipeline, text):
    cas = pipeline(text)
    assert ask("/annotate", text) == {name: s3cas.table_rows(cas, name) for name in TABLES}
    assert ask("/annotate?format=xmi", text) == s3cas.to_xmi(cas).decode()


def test_ways_to_send_and_receive(ask):
    [row] = ask("/annotate", {"text": "\ud83d gout", "id": 7, "note_type": "Triage"})["mappings"]
    assert (row["document_id"], row["note_type"], row["begin"]) == ("7", "Triage", 2)
    assert list(row) == list(messages.Mapping.model_fields)
    for encoding, label in (("utf-16", ""), ("utf-8-sig", ""), ("cp1252", "; charset=cp1252")):
        reply = ask("/annotate", "é gout".encode(encoding), {"Content-Type": f"text/plain{label}"})
        assert [row["begin"] for row in reply["mappings"]] == [2]
    assert ask("/annotate", "gout", TEXT | {"Accept": "application/xml"}).startswith("<?xml")
    cas = cassis.load_cas_from_json(json.dumps(ask("/annotate?format=json-cas", "gout")))
    assert covered(cas, "Mapping") == ["gout"]
    types = cassis.load_typesystem(ask("/typesystem?format=ctakes"))
    cas = cassis.load_cas_from_xmi(ask("/annotate?format=ctakes", "gout"), types)
    assert len(cas.select("DiseaseDisorderMention")) == 1


def test_xmi_in_and_out_keeps_what_is_there(ask, tmp_path):
    once = ask("/annotate?format=xmi", "🙂 gout")
    cas = cassis.load_cas_from_xmi(ask("/annotate", once, XML), typesystem())
    assert covered(cas, "Mapping") == ["gout"]
    xmi = foreign_file(tmp_path).read_text(encoding="utf-8")
    assert "typeSystem" in ask("/annotate", xmi, XML, 422)["detail"]
    reply = ask("/annotate", {"xmi": xmi, "typeSystem": FOREIGN.to_xml()})
    cas = cassis.load_cas_from_xmi(reply, typesystem(tmp_path / "TypeSystem.xml"))
    assert covered(cas, "Mapping") == covered(cas, "org.other.type.Thing") == ["rash"]
    assert covered(cas.get_view("other"), "org.other.type.Thing") == ["two"]


def test_health_and_openapi(ask, pipeline):
    health = ask("/health")
    assert (health["status"], health["annotators"]) == ("ok", list(pipeline.annotators))
    paths = ask("/openapi.json")["paths"]
    assert {"/annotate", "/predict", "/train", "/typesystem", "/health"} <= paths.keys()
    assert "text/plain" in paths["/annotate"]["post"]["requestBody"]["content"]


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        ("/annotate", b"secret \x81", TEXT, 422, "charset"),
        ("/annotate", "secret", {"Content-Type": "image/png"}, 415, "text/plain"),
        ("/annotate", '{"text": "secret', JSON, 422, "malformed"),
        ("/annotate", "[" * 100_000, JSON, 422, "nested"),
        ("/annotate", {"text": ["secret"]}, None, 422, "text"),
        ("/annotate", "<a>secret", XML, 422, "XM"),
        ("/annotate", "", XML, 422, "malformed"),
        ("/annotate", '<!DOCTYPE a><XMI xmlns="http://www.omg.org/XMI"/>', XML, 422, "DOCTYPE"),
        ("/annotate", {"xmi": '<XMI xmlns="http://www.omg.org/XMI"/>'}, None, 422, "no text"),
        ("/annotate?format=pdf", "secret", TEXT, 422, "json-cas"),
        ("/predict", {"document": "secret"}, None, 422, "typeSystem"),
        ("/annotate", "secret " * 300_000, TEXT, 413, "--max-body"),
        ("/annotate", [b"secret " * 100_000] * 3, TEXT, 413, "--max-body"),
        ("/predict", [b" " * 700_000] * 3, JSON, 413, "--max-body"),
        ("/annotate", "secret", TEXT | {"Origin": "https://page.example"}, 403, "web pages"),
        ("/health", None, {"Sec-Fetch-Site": "cross-site"}, 403, "web pages"),
        ("/health", None, {"Host": "localhost.page.example:80"}, 403, "localhost"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause_and_quote_nothing(ask, path, body, headers, status, cause):
    detail = ask(path, body, headers, status)["detail"]
    assert cause in detail and "secret" not in detail


def test_concurrent_clients_get_their_own_answers(ask, pipeline):
    words = ["gout", "asthma", "MS", "rash", "cold"]
    texts = [f"{n} {' and '.join(words[n % 5 :])}. " * (n % 9 + 1) for n in range(96)]
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda text: ask("/annotate?format=xmi", text), texts))
    assert replies == [s3cas.to_xmi(pipeline(text)).decode() for text in texts]


def test_a_token_is_needed_and_never_logged(tmp_path):
    with serving(tmp_path / "log", token=TOKEN) as port:
        ask = client(port)
        for path in ("/health", "/openapi.json", f"/{TOKEN[:-1]}/health", f"/{TOKEN}x/health"):
            ask(path, status=401)
        ask("/annotate", "gout", TEXT | {"Authorization": "Bearer é"}, 401)
        ask("/health", None, {"Authorization": f"Bearer {TOKEN}", "Host": "a-server"})
        assert ask(f"/{TOKEN}/annotate?gout", "gout")["mappings"]
        ask(f"/{TOKEN}/{TOKEN}/gout", status=404)
        ask(f"/{TOKEN}/annotate", {"gout": "gout"}, status=422)
    log = (tmp_path / "log").read_text()
    assert "200 /annotate" in log and TOKEN[:-1] not in log and "gout" not in log


@pytest.mark.parametrize(
    ("host", "token", "cause"),
    [
        ("0.0.0.0", None, "needs a token"),
        ("::", None, "needs a token"),
        ("", None, "needs a token"),
        ("127.0.0.1.example", None, "needs a token"),
        ("127.0.0.1", "short", "16 characters"),
        ("127.0.0.1", f"{TOKEN}/", "letters"),
    ],
)
def test_unsafe_settings_are_refused(host, token, cause):
    with pytest.raises(s3cas.S3casError, match=cause):
        server.Settings(host, 0, token, 1)


def test_a_port_in_use_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = command("serve", "--port", taken.getsockname()[1], status=2, timeout=60)
    assert "--port" in done.stderr


def prediction(text, tokens=(), sentences=(), feature="value", kind="String", **metadata):
    """A request as INCEpTION makes it, for a layer that has one annotation already."""
    types = cassis.TypeSystem()
    layer = types.create_type(LAYER)
    types.create_feature(layer, feature, f"uima.cas.{kind}")
    types.create_feature(layer, f"{feature}_score", "uima.cas.Double")
    types.create_feature(layer, f"{feature}_score_explanation", "uima.cas.String")
    types.create_feature(layer, "inception_internal_predicted", "uima.cas.Boolean")
    cas = cassis.Cas(types, sofa_string=text)
    cas.add(layer(begin=0, end=1))
    for name, spans in (("Token", tokens), ("Sentence", sentences)):
        unit = types.create_type(f"{DKPRO}.{name}")
        cas.add_all(unit(begin=begin, end=end) for begin, end in spans)
    return {
        "typeSystem": types.to_xml(),
        "document": {"xmi": cas.to_xmi(), "documentId": 1, "userId": "someone"},
        "metadata": {"layer": LAYER, "feature": feature, "projectId": 1} | metadata,
    }


def suggestions(request, xmi):
    cas = cassis.load_cas_from_xmi(xmi, cassis.load_typesystem(request["typeSystem"]))
    found = s3cas.select(cas, request["metadata"]["layer"])
    return [each for each in found if each.inception_internal_predicted], found


def test_the_recommender_fills_the_layer_that_is_named(ask, pipeline):
    request = prediction("🙂 Has gout.")
    [gout] = s3cas.select(pipeline("🙂 Has gout."), "Mapping")
    for base, value in (("", f"{gout.name} ({gout.conceptId})"), ("/label/group", "DISO")):
        # Java's client offers HTTP/2 like this.
        offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
        [new], both = suggestions(request, ask(f"{base}/predict", request, offer)["document"])
        assert (new.get_covered_text(), new.value, new.value_score) == (
            "gout",
            value,
            gout.confidence,
        )
        assert len(both) == 2
        ask(f"{base}/train", {"documents": []}, status=204)


def test_markup_is_resolved_except_for_the_recommender(ask):
    note = "<p>No fever</p><p> Gout </p>"
    rows = ask("/annotate", note)["mappings"]
    assert [(row["begin"], row["negated"]) for row in rows] == [(3, True), (9, False)]
    request = prediction("<p> Has gout </p>")
    [new], _ = suggestions(request, ask("/predict", request)["document"])
    assert new.get_covered_text() == "gout"


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        ("/label/colour", {}, "unknown label"),
        ("", {"layer": "a.B"}, "no layer"),
        ("", {"layer": "uima.cas.TOP"}, "not a span layer"),
        ("", {"kind": "Integer"}, "cannot hold"),
    ],
)
def test_the_recommender_refuses_what_it_cannot_fill(ask, path, options, cause):
    assert cause in ask(f"{path}/predict", prediction("gout", **options), status=422)["detail"]


class Fixed:
    """A pipeline whose results the test has set."""

    plugin_types = ()

    def __init__(self, cas):
        self.cas = cas

    def __call__(self, text):
        return self.cas


def suggested(cas, **options):
    request = prediction(cas.sofa_string, **options)
    xmi = recommender.predict(Fixed(cas), messages.PredictionRequest(**request))
    return suggestions(request, xmi)[0]


@pytest.mark.parametrize(
    ("metadata", "spans"),
    [
        ({}, ["gout", "chest pain", "rash"]),
        ({"anchoringMode": "tokens"}, ["gout/flu", "chest pain", "rash"]),
        ({"anchoringMode": "singleToken"}, ["gout/flu", "rash"]),
        ({"crossSentence": False}, ["gout", "rash"]),
        (
            {"anchoringMode": "sentences", "crossSentence": False},
            ["🙂🙂 gout/flu chest", "pain rash"],
        ),
        ({"range": {"begin": 8, "end": 14}}, ["gout"]),
    ],
)
def test_suggestions_keep_to_the_rules_of_the_layer(metadata, spans):
    cas = annotated("🙂🙂 gout/flu chest pain rash", {"gout": {}, "chest pain": {}, "rash": {}})
    tokens = [(0, 2), (3, 11), (12, 17), (18, 22), (23, 27)]
    found = suggested(cas, tokens=tokens, sentences=[(0, 17), (18, 27)], **metadata)
    assert [each.get_covered_text() for each in found] == spans


def test_nothing_is_suggested_that_is_not_known():
    cas = annotated()
    assert [each.CUI for each in suggested(cas, feature="CUI")] == ["C0004096"]
    negated = {
        e.get_covered_text(): e.negated for e in suggested(cas, feature="negated", kind="Boolean")
    }
    assert (negated["gout"], negated["asthma"], "Pain" in negated) == (True, False, False)
    pain, asthma, gout, *_ = suggested(cas, kind="StringArray")
    assert pain.value.elements == ["Pain (D-Pain)"]
    endings = [each.value_score_explanation.split(", ")[-1] for each in (pain, asthma, gout)]
    assert endings == ["not assessed", "affirmed", "negated"]


def test_the_recommender_fills_our_own_layer(ask, tmp_path, pipeline):
    s3cas.run(
        write(tmp_path / "a.txt", "Has gout."), tmp_path / "out", pipeline, format="inception"
    )
    layer = "s3cas.inception.Concept"
    types = cassis.load_typesystem(tmp_path / "out" / "TypeSystem.xml")
    types.create_feature(layer, "inception_internal_predicted", "uima.cas.Boolean")
    request = {
        "typeSystem": types.to_xml(),
        "document": {"xmi": (tmp_path / "out" / "a.xmi").read_text(encoding="utf-8")},
        "metadata": {"layer": layer, "feature": "choice"},
    }
    [new], [exported, _] = suggestions(request, ask("/predict", request)["document"])
    assert (new.get_covered_text(), new.choice) == ("gout", exported.conceptId)


def test_real_requests_from_inception(ask, data):
    path = data / "interop" / "inception" / "predict_sentence_sentiment.json.gz"
    request = json.loads(gzip.decompress(path.read_bytes()))
    xmi = ask("/predict", request)["document"]
    new, everything = suggestions(request, xmi)
    cas = cassis.load_cas_from_xmi(xmi, cassis.load_typesystem(request["typeSystem"]))
    sentences = {(each.begin, each.end) for each in cas.select(f"{DKPRO}.Sentence")}
    assert new and all((each.begin, each.end) in sentences and each.value for each in new)
    assert len(everything) - len(new) == len(suggestions(request, request["document"]["xmi"])[1])
