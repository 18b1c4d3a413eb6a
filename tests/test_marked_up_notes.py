"""HTML, RTF, Word, Excel, HL7, FHIR and CDA, as hospitals' systems write them."""

import base64
import json
from datetime import datetime

import openpyxl
import pyarrow
import pytest
from support import write, write_csv
from test_every_form import FORMS
from test_fuzz import NAME, annotating, flips, mutations, survives
from test_readers import read

import s3cas
from benchmarks.note_forms import write_docx

PDF = base64.b64encode(b"%PDF-1.7\n" + bytes(40)).decode()
MSH = "MSH|^~\\&|RIS|WARD|||20240302143000-0500||{}|m1|P|2.5.1\rPID|1||p7^^^WARD^MR~x^^^SSA\r"
ORU = MSH.format("ORU^R01")

CELLS = [
    ("<p>No fever</p><p>Pneumonia</p>", "No fever\nPneumonia"),
    ("Denies&nbsp;chest&nbsp;pain\nK <5, Dear <NAME>", "Denies chest pain\nK <5, Dear <NAME>"),
    ("No fever<br>\r\nPneumonia<BR/>Gout", "No fever\nPneumonia\nGout"),
    ("<div>No\n  <b>fe</b>ver <s>or gout</s></div><div hidden>HIV</div>", "No fever"),
    (
        "<ul><li>WBC 5 x 10<sup>9</sup>/L<li><p>2<sup>nd</sup></ul>End",
        "• WBC 5 x 10^9/L\n• 2nd\n\nEnd",
    ),
    ("<table><tr><td><p>Na</p><td><td>140<tr><td>K<td>4</table>", "Na\t\t140\nK\t4"),
    ('<p><input type="checkbox">Gout <input checked type="checkbox">Rash</p>', "[ ] Gout [x] Rash"),
    ("<html><head><title>T</title><style>p{}</style><body><pre>a\n b</pre><!--c-->", "a\n b"),
    ("<div>" * 3000 + "Gout" + "</div>" * 3000 + "Rash", "Gout\nRash"),
    (r"No fever\.br\Pneumonia \T\ gout, see C:\Temp", "No fever\nPneumonia & gout, see C:\\Temp"),
    (r"{\rtf1\ansi Doesn\'92t\~have {\v HIV}\strike gout\strike0 fever\par}", "Doesn’t have fever"),
    (r"{\rtf1 Na\cell 140\cell\row \u-10179?\u-8638?}ocf_blob", "Na\t140\n🙂"),
    (r"{\rtf1 10{\super 9}/L, 2{\super nd}}", "10^9/L, 2nd"),
    (r"{\rtf1{\fonttbl{\f0 A;}{\f1\fcharset161 B;}}5 {\f1\'ec}g \f0 caf\'e9}", "5 μg café"),
    (r"Triage {\rtf1 No fever\par}", "Triage\nNo fever"),
    ("&lt;p&gt;No fever&lt;/p&gt;&lt;p&gt;Gout&lt;/p&gt;", "No fever\nGout"),
    (r"No fever\nPneumonia\r\ngout", "No fever\nPneumonia\r\ngout"),
    ("No feverocf_blob", "No fever"),
    ("Received 14:30\n" + ORU + "OBX|1|TX|||Gout", "Gout"),
    (r"{\rtf1 a{\pict\bin3 }{}}b}{\rtf1 Addendum}", "ab\nAddendum"),
    (r'{\rtf1{\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt gout}} and rash}', "gout and rash"),
    (base64.b64encode(rb"{\rtf1\ansi No fever\par Gout}").decode(), "No fever\nGout"),
    (ORU + "OBX|1|TX|||BP 120/80 | HR 72 | has gout||||||F", "BP 120/80 | HR 72 | has gout"),
    (ORU + "OBR|1||7\rOBX|1|TX|||No fever~Gout", "No fever\nGout"),
    ("No fever\nGout\n<p>Signed\n by Lee</p>", "No fever\nGout\nSigned by Lee"),
    ("No fever\nGout<p>No rash\nAsthma", "No fever\nGout\nNo rash\nAsthma"),
    ("A&amp;O, liver&para-aortic, in&notable", "A&O, liver&para-aortic, in&notable"),
    ("A&amp;O. <?gout> Lesion <? 2cm. BP > 140", "A&O. <?gout> Lesion <? 2cm. BP > 140"),
    ("<b>Has</b> <b cell lymphoma>", "Has <b cell lymphoma>"),
    ("<html><p>Mg<low, has gout.</p><option selected>K</option>", "Mg<low, has gout.\nK"),
    ("<div><font face=Times New Roman, serif>Gout</font></div>", "Gout"),
    (r"no fever\ngout", "no fever\ngout"),
    (r"No fever.\nasthma" + "\n", "No fever.\nasthma\n"),
    ("No fever_x000D_\nGout", "No fever\r\nGout"),
    (
        r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2 Wingdings;}}"
        r"50 {\f1 m}g, 5 \f1\u-3987\'6d\f0 g, {\f1\'b3} 5 mg {\f2\'a8} gout {\f2\'fe} rash}",
        "50 µg, 5 µg, ≥ 5 mg ☐ gout ☑ rash",
    ),
    ("<font face=Symbol>m</font>g <span style='font-family:Symbol'>m</span>g mg", "µg µg mg"),
    ("<![CDATA[Gout &amp; rash]]>", "Gout & rash"),
    ("<p><b style='display:block'>No rash</b><b>Gout</b></p>", "No rash\nGout"),
    (
        "<p>Dx:<input value=Gout><select><option>HIV</option>"
        "<option selected>mild</option></select></p>",
        "Dx: Gout mild",
    ),
    (ORU + "OBR|1||7\rOBX|1|TX|||No fe\rADD|ver or\rADD| gout||||||F", "No fever or gout"),
    ("<p>Patient denies</p><p>fever</p>", "Patient denies\nfever"),
    ("<p>Denies:</p><p>fever</p><p>gout</p>", "Denies:\nfever\ngout"),
]
PLAIN = [
    r"Smoker (y\n): no. Pain r\t fall, pos\neg",
    r"See C:\Notes\new\n1.jpg and \\server\reports\n2",
    "<S>\nno fever\n<O>\nT 37\n<A>\npneumonia\n<P>\nrest",
    "<HEAD> normocephalic\n<NECK> supple",
    "<Body mass index> 31\nNo fever\nGout",
    "K <5 and Na >130",
    "H&P; A&O x3",
    "Dear <NAME>, <b.i.d.>",
    r"see C:\notes\E\x",
    "<p 0.05",
]


@pytest.mark.parametrize(("cell", "text"), CELLS + [(t, t) for t in PLAIN], ids=lambda t: t[:20])
def test_a_cell_a_file_and_a_string_are_read_alike(tmp_path, pipeline, cell, text):
    write(tmp_path / "a.txt", cell)
    write_csv(tmp_path / "b.csv", [("id", "text"), (1, cell)])
    assert [note.to_cas().sofa_string for note in s3cas.read(tmp_path)] == [text, text]
    assert pipeline(cell).sofa_string == text
    assert pipeline(s3cas.Document(cell, verbatim=True)).sofa_string == cell


@pytest.mark.parametrize(
    "cell",
    [
        "<p>No fever</p><p>Pneumonia</p>",
        r"No fever\.br\Pneumonia",
        "<p>No fever</p><p>gout</p>",
        "<div>No fever</div><div>gout is worse.</div>",
        r"{\rtf1 No fever\par gout}",
        "<p>ROS:</p><p>No fever</p><p>gout is worse.</p>",
        "<p>No fever</p><p>2 seizures today.</p>",
    ],
)
def test_a_negation_ends_with_its_line(pipeline, cell):
    assert [each.negated for each in s3cas.select(pipeline(cell), "Mapping")] == [True, False]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (r"{\rtf1\ansi Denies", "cut short"),
        (r"{\rtf1\ansi Denies} fever}", "text follows the end"),
        ("{\\rtf1" + "{" * 2000, "nested deeper"),
        ("<div>" * 5000, "nested deeper"),
        (PDF, "is a PDF"),
        ("=\x87x\x11ocf_blob", "Cerner blob"),
    ],
    ids=range(6),
)
def test_a_bad_cell_costs_no_other(tmp_path, cell, cause):
    problem, other = read(write_csv(tmp_path / "t.csv", [("id", "text"), (1, cell), (2, "gout")]))
    assert cause in problem and other == ("2", "gout")


def test_wrapped_lines_that_became_paragraphs_stay_together():
    text = "She is well and, since we last saw her here, denies chest\npain or palpitations."
    markup = "".join(f"<p>{line}</p>" for line in text.splitlines())
    assert s3cas.Document(markup).without_markup().text == text


def test_a_structure_is_not_taken_for_a_text(tmp_path):
    [problem] = read(write(tmp_path / "t.jsonl", '{"id": 1, "text": {"div": "Has no gout"}}'))
    assert "not a text" in problem


def test_files_in_binary_cells(tmp_path):
    letter = write_docx(tmp_path / "a", "<w:p><w:r><w:t>Gout</w:t></w:r></w:p>").read_bytes()
    cells = [letter, rb"{\rtf1 Gout}", "Gout".encode("utf-16"), base64.b64decode(PDF)]
    *notes, pdf = s3cas.read(pyarrow.table({"text": cells}))
    assert [note.text for note in notes] == ["Gout"] * 3 and "is a PDF" in pdf.problem


def test_labelled_notes_keep_their_markup(tmp_path):
    write(tmp_path / "a.txt", "<p>gout</p>")
    write(tmp_path / "a.ann", "T1\tDisease 3 7\tgout\n")
    assert read(tmp_path) == [("a", "<p>gout</p>")]


def test_pages_that_are_no_notes(tmp_path, pipeline, caplog):
    write(tmp_path / "ours.html", s3cas.to_html(pipeline("Has gout.")))
    write(tmp_path / "t.html", "<table><tr><th>id<th>note_text<tr><td>1<td>HIV<tr><td>2<td>gout")
    [problem] = read(tmp_path)
    assert "table of notes" in problem and "page of results" in caplog.text


def test_word(tmp_path):
    def run(text, settings=""):
        return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    cells = "".join(f"<w:tc><w:p>{run(text)}</w:p></w:tc>" for text in ("Na", "140"))
    body = (
        f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:ins>{run('No ')}</w:ins>{run('fe')}"
        f"<w:del><w:r><w:delText>HIV</w:delText></w:r></w:del>{run('ver')}{run('x', '<w:vanish/>')}"
        f"<w:r><w:br/></w:r><w:sdt><w:sdtContent>{run('Gout')}</w:sdtContent></w:sdt></w:p><w:p/>"
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
        f"""<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{run("Rash")}</w:p>"""
        f"<w:p>{run('End')}</w:p>"
        f"""<w:p>{run("m", '<w:rFonts w:ascii="Symbol"/>')}{run("g")}"""
        '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r></w:p>'
    )
    write_docx(tmp_path / "letter.doc", body)
    assert read(tmp_path) == [("letter", "No fever\nGout\n\nNa\t140\n• Rash\n\nEnd\n\nµg≥")]


def test_excel(tmp_path, caplog):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Query", "select all the notes"])
    for title, rows in {
        "March": [(1, 42, datetime(2024, 3, 2), "No fever_x000D_\nGout"), (2, 1, None, "#NAME?")],
        "April": [(3, 1, None, "x" * 32_767), (4, 42, None, None)],
    }.items():
        sheet = workbook.create_sheet(title)
        for row in [("Notes",), ("Note ID", "MRN", "Date", "Note Text"), *rows]:
            sheet.append(row)
        sheet["B3"].number_format = "00000"
    workbook.save(tmp_path / "t.xlsx")
    first, formula, cut, empty = s3cas.read(tmp_path)
    assert (first.id, first.text) == ("1", "No fever\r\nGout")
    assert first.columns == {"MRN": "00042", "Date": "2024-03-02"}
    assert "formula" in formula.problem and "32,767" in cut.problem and empty.text == ""
    assert "sheet 3, row 3" in cut.origin and "sheet 1 passed over" in caplog.text


def described(note):
    return note.id, note.note_type, note.columns["patient_id"], note.columns["note_date"], note.text


def test_hl7_from_an_interface_engine(tmp_path, caplog):
    rtf = base64.b64encode(rb"{\rtf1\ansi Has gout\par}").decode()
    messages = [
        ORU + "OBR|1|o1|f1|71020^Chest X-ray|||202403011200\r"
        "OBX|1|TX|&GDT^Findings||Heart & lungs\nclear\rOBX|2|TX|&GDT^Findings||HIV||||||D\r"
        "OBX|3|FT|&IMP^Impression||\\H\\No\\N\\ edema\\.sp\\Gout\r"
        "OBR|2||f2|BMP^Panel\rOBX|1|NM|NA^Sodium||140|mmol/L\rOBX|2|ST|H^HIV Ab||Negative\r"
        "NTE|1||Hemolyzed\r",
        MSH.format("ADT^A01"),
        MSH.format("MDM^T02") + "TXA|1|DS^Discharge||20240228||||||||^^d1\r"
        f"OBX|1|ED|||^TEXT^RTF^Base64^{rtf[:8]}\rOBX|2|ED|||^TEXT^RTF^Base64^{rtf[8:]}\r",
        ORU + f"OBR|1||f3\rOBX|1|TX|||See attached\rOBX|2|ED|||^AP^PDF^Base64^{PDF}\r",
    ]
    framed = "".join(f"\x0b{message}\x1c\r" for message in messages)
    *notes, pdf = s3cas.read(write(tmp_path / "feed.dat", f"FHS|^~\\&\r{framed}FTS|1\r"))
    xray = "Findings:\nHeart & lungs\nclear\nImpression:\nNo edema\nGout"
    panel = "Sodium: 140 mmol/L\nHIV Ab: Negative\nHemolyzed"
    assert list(map(described, notes)) == [
        ("f1", "Chest X-ray", "p7", "2024-03-01 12:00:00", xray),
        ("f2", "Panel", "p7", "2024-03-02 14:30:00", panel),
        ("d1", "Discharge", "p7", "2024-02-28", "Has gout"),
    ]
    assert "is a PDF" in pdf.problem and "1 message without a note" in caplog.text


def test_a_fhir_bundle(tmp_path, caplog):
    data = base64.b64encode("<div>Doesn’t have gout</div>".encode("cp1252")).decode()
    about = {"subject": {"reference": "urn:uuid:1"}, "date": "2024-03-02"}
    forms = [{"contentType": "application/pdf", "data": PDF}, {"url": "https://ehr/Binary/b1"}]
    document = {"resourceType": "DocumentReference", "type": {"coding": [{"display": "Consult"}]}}
    resources = [
        {"resourceType": "Patient", "id": "p7"},
        document | about | {"id": "d1", "content": [{"attachment": each} for each in forms]},
        {"resourceType": "Binary", "id": "b1", "data": data},
        about | {"resourceType": "DiagnosticReport", "id": "r1", "presentedForm": [{"data": data}]},
        about | {"resourceType": "DiagnosticReport", "id": "r2", "conclusion": "No fracture"},
        document | {"id": "d2", "status": "entered-in-error"},
        document | {"id": "d3", "content": [{"attachment": {"url": "Binary/absent"}}]},
    ]
    entries = [{"fullUrl": f"urn:uuid:{n}", "resource": r} for n, r in enumerate(resources, 1)]
    write(tmp_path / "b.json", json.dumps({"resourceType": "Bundle", "entry": entries}))
    write(tmp_path / "Patient.ndjson", json.dumps(resources[0]))
    *notes, link = s3cas.read(tmp_path)
    assert list(map(described, notes)) == [
        ("d1", "Consult", "p7", "2024-03-02", "Doesn’t have gout"),
        ("r2", None, "p7", "2024-03-02", "No fracture"),
    ]
    assert "fetches nothing" in link.problem and "id d3" in link.origin
    assert "Patient.ndjson: passed over" in caplog.text and "entered in error" in caplog.text


CDA = """<?xml version="1.0"?><?xml-stylesheet href="CDA.xsl"?><!-- A - B -->{}
<ClinicalDocument xmlns="urn:hl7-org:v3"><id root="2.999" extension="c1"/>
<code displayName="Consult note"/><effectiveTime value="20240302"/>
<recordTarget><patientRole><id extension="p7"/></patientRole></recordTarget>
<component>{}</component></ClinicalDocument>"""


def test_cda(tmp_path):
    sections = """<structuredBody><component><section><title>Family History</title><text>
      <list><item>No <content>gout</content><content revised="delete">HIV</content></item>
      <item>Asthma<br/>Rash</item></list><table><tbody><tr><td>Na</td> <td>140</td></tr></tbody>
      </table></text><entry><text>Coded</text></entry>
      <component><section><title>Plan:</title><text>Rest</text></section></component>
    </section></component></structuredBody>"""
    embedded = '<nonXMLBody><text representation="B64">R291\ndA==</text></nonXMLBody>'
    write(tmp_path / "a.xml", CDA.format("", sections))
    write(tmp_path / "b.txt", CDA.format("", embedded).encode("utf-16"))
    text = "Family History:\n• No gout\n• Asthma\nRash\n\nNa\t140\n\nPlan:\nRest"
    about = ("c1", "Consult note", "p7", "2024-03-02")
    assert list(map(described, s3cas.read(tmp_path))) == [(*about, text), (*about, "Gout")]


def test_entities_and_deep_nesting_are_refused(tmp_path):
    doctype = '<!DOCTYPE a [<!ENTITY e "gout">]>'
    write(tmp_path / "a.xml", CDA.format(doctype, "&e;"))
    write_docx(tmp_path / "b.docx", "<w:p><w:r><w:t>&e;</w:t></w:r></w:p>", doctype)
    write_docx(tmp_path / "c.docx", "<w:p>" * 300 + "</w:p>" * 300)
    write_docx(tmp_path / "d.docx", "<w:p/>" * 7_000_000)
    causes = ["declares entities", "declares entities", "nested deeper", "200 times"]
    assert all(cause in problem for cause, problem in zip(causes, read(tmp_path), strict=True))


@pytest.mark.parametrize(
    "form", ["html", "rtf", "docx", "xlsx", "cda", "hl7", "fhir", "fhir_bundle", "unquoted"]
)
def test_a_damaged_file_gives_a_result_or_a_cause(tmp_path, pipeline, form):
    FORMS[form]({"1": f"{NAME} has gout.\nNo fever & 37 °C."}, tmp_path)
    [path] = tmp_path.iterdir()
    damage = flips if form in ("docx", "xlsx") else mutations
    survives(path, damage(path.read_bytes()), annotating(path, pipeline))


@pytest.mark.parametrize("opener", ["<!-- see", "<s>", "<script>", "<title>", "<? unsure"])
def test_what_is_never_closed_hides_nothing(opener):
    text = s3cas.Document(f"Nausea &amp; cough {opener} and gout.\nNo rash.").to_cas().sofa_string
    assert text == f"Nausea & cough {opener} and gout.\nNo rash."
