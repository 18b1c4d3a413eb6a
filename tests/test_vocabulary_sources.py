"""Publishers' releases in their own layouts. The CUIs and OMOP ids here are made up."""

import gzip
import io
import random
import zipfile

import pytest
from support import write
from test_vocabulary_build import MESH, OBO

import s3cas
from s3cas import S3casError


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def build(folder, files, *earlier, packed=False, **options):
    if packed:
        source = write(folder / "release.zip", zipped(files))
    else:
        source = folder / "release"
        for name, text in files.items():
            write(source / name, text)
    vocabulary = s3cas.build_vocabulary([*earlier, source], folder / "v", **options)
    assert not list(folder.glob("s3cas-unpacked-*"))
    return vocabulary


def one(vocabulary, term):
    [(concept, _)] = vocabulary.lookup(term)
    return concept


def members(vocabulary, term):
    return {concept.name for concept in vocabulary.expand(term)}


def name_row(key, source, kind, code, name, language="ENG", status="S", suppress="N"):
    return (
        f"{key}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|{kind}|{code}|{name}|0|{suppress}||\n"
    )


def relation_row(first, rel, second, rela, source, suppress="N"):
    return f"{first}|A1|SCUI|{rel}|{second}|A2|SCUI|{rela}|R1||{source}|{source}||N|{suppress}||\n"


def cui(number):
    return f"C{number:07}"


UMLS_NAMES = [
    (1, "MSHCZE", "MH", "D006333", "srdeční selhání", "CZE", "P"),
    (1, "SNOMEDCT_US", "PT", "84114007", "Heart failure", "ENG", "P"),
    (1, "ICD10CM", "HT", "I50", "Heart failure"),
    (1, "ICD10CM", "PT", "I50.9", "Heart failure, unspecified"),
    (1, "NCI_caDSR", "SY", "X", "Cardiac failure"),
    (2, "SNOMEDCT_US", "PT", "42343007", "Congestive heart failure"),
    (2, "ICD10CM", "ET", "I50.9", "Congestive heart failure NOS"),
    (3, "NCI_caDSR", "SY", "X", "Acute congestive heart failure"),
    (4, "MSH", "MH", "D1", "Loosely related"),
    (5, "RXNORM", "IN", "11289", "warfarin"),
    (6, "RXNORM", "BN", "202421", "Coumadin"),
    (7, "RXNORM", "SBD", "855334", "Coumadin 5 MG Oral Tablet"),
    (8, "LNC", "LC", "2160-0", "Creatinine [Mass/volume] in Serum or Plasma"),
]
UMLS_RELATIONS = [
    (1, "CHD", 2, "isa", "SNOMEDCT_US"),
    (2, "PAR", 1, "inverse_isa", "SNOMEDCT_US"),
    (2, "PAR", 4, "", "MSH"),
    (3, "PAR", 2, "inverse_isa", "NCI"),
    (4, "PAR", 1, "inverse_isa", "SNOMEDCT_US", "O"),
    (4, "RO", 1, "finding_site_of", "SNOMEDCT_US"),
    (5, "RN", 6, "tradename_of", "RXNORM"),
    (6, "RB", 5, "has_tradename", "RXNORM"),
    (6, "RO", 7, "has_ingredient", "RXNORM"),
    (7, "RO", 6, "ingredient_of", "RXNORM"),
]
MRCONSO = "".join(name_row(cui(number), *rest) for number, *rest in UMLS_NAMES)
UMLS = {
    "2026AA/META/MRCONSO.RRF": MRCONSO,
    "2026AA/META/MRSTY.RRF": "".join(f"{cui(n)}|T047|||||\n" for n in range(1, 9)),
    "2026AA/META/MRREL.RRF": "".join(
        relation_row(cui(first), rel, cui(second), *rest)
        for first, rel, second, *rest in UMLS_RELATIONS
    ),
}


@pytest.mark.parametrize("packed", [False, True])
def test_umls_codes_and_parents(tmp_path, packed):
    umls = build(tmp_path, UMLS, packed=packed)
    assert one(umls, "heart failure").codes == ("SNOMEDCT_US:84114007", "ICD10CM:I50.9")
    congestive = one(umls, "congestive heart failure")
    assert (congestive.codes, congestive.parents) == (("SNOMEDCT_US:42343007",), (cui(1),))
    assert [concept.id for concept in umls.expand("heart failure")] == [cui(1), cui(2), cui(3)]
    assert [concept.codes for concept in umls.expand("warfarin")] == [("RXNORM:11289",)] * 3
    assert one(umls, "2160-0").id == cui(8)


def test_umls_names_a_concept_in_the_first_language_asked_for(tmp_path):
    assert build(tmp_path, UMLS, languages=[]).concept(cui(1)).name == "Heart failure"
    czech = build(tmp_path, UMLS, languages=["CZE", "ENG"]).concept(cui(1))
    assert (czech.name, czech.codes[0]) == ("srdeční selhání", "SNOMEDCT_US:84114007")


@pytest.mark.parametrize("source", ["NCI_caDSR", "nci_cadsr"])
def test_a_umls_source_is_chosen_in_any_case_and_keeps_the_hierarchy(tmp_path, source):
    umls = build(tmp_path, UMLS, umls_sources=source)
    assert members(umls, "cardiac failure") == {"Cardiac failure", "Acute congestive heart failure"}
    assert len(list(umls.concepts())) == 2


def in_parts(cuts):
    """The full release, whose large files are cut anywhere and gzipped."""
    content = MRCONSO.encode()
    pieces = [content[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
    files = {f"{name}.gz": gzip.compress(text.encode()) for name, text in UMLS.items()}
    del files["2026AA/META/MRCONSO.RRF.gz"]
    for letter, piece in zip("abc", pieces, strict=False):
        files[f"2026AA/META/MRCONSO.RRF.a{letter}.gz"] = gzip.compress(piece)
    return files


@pytest.mark.parametrize("seed", range(4))
def test_the_full_umls_release_gives_what_its_unpacked_files_give(tmp_path, seed):
    within_a_letter = MRCONSO.encode().index("č".encode()) + 1
    parts = in_parts([within_a_letter, random.Random(seed).randrange(100, len(MRCONSO))])
    items = list(parts.items())
    nested = {
        "2026AA-full/2026aa-1-meta.nlm": zipped(dict(items[:3])),
        "2026AA-full/2026aa-2-meta.nlm": zipped(dict(items[3:])),
    }
    built = build(tmp_path / "a", nested if seed % 2 else parts, packed=seed > 1, languages=[])
    assert list(built.concepts()) == list(build(tmp_path / "b", UMLS, languages=[]).concepts())


def without(files, ending):
    return {name: text for name, text in files.items() if not name.endswith(ending)}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (without(in_parts([50, 99]), "ab.gz"), "the part MRCONSO.RRF.ab is missing"),
        (without(in_parts([50]), "ab.gz"), "the part MRCONSO.RRF.ab is missing"),
        (without(UMLS, "MRSTY.RRF"), "holds no MRSTY.RRF"),
        (UMLS | {"2025AB/META/MRCONSO.RRF": ""}, "holds both 2025AB/META/MRCONSO.RRF and 2026AA"),
        (UMLS | {"rrf/RXNCONSO.RRF": ""}, "several publishers"),
        ({"Full/sct2_Concept_Full_INT_20260101.txt": ""}, "holds no sct2_Concept_Snapshot"),
        ({"readme.pdf": ""}, "holds no known source"),
        ({"a.obo": "\n" * 40_000_000}, "unpacks to over the limit"),
    ],
    ids=range(8),
)
def test_an_incomplete_release_is_refused(tmp_path, files, message):
    with pytest.raises(S3casError, match=f"release.zip: .*{message}"):
        build(tmp_path, files, packed=True)


def test_a_zip_that_is_cut_short_is_refused(tmp_path):
    with pytest.raises(S3casError, match="damaged, cut short"):
        s3cas.build_vocabulary(write(tmp_path / "u.zip", zipped(UMLS)[:-30]), tmp_path / "v")


@pytest.mark.parametrize(
    ("name", "content", "term"),
    [
        ("doid.zip", zipped({"doid.obo": OBO, "__MACOSX/._doid.obo": "x"}), "cardiac infarct"),
        ("doid.obo.gz", gzip.compress(OBO.encode()), "cardiac infarct"),
        ("desc2026.zip", zipped({"desc2026.xml": MESH}), "lung cancer"),
        ("desc2026.gz", gzip.compress(MESH.encode()), "lung cancer"),
    ],
    ids=range(4),
)
def test_obo_and_mesh_as_downloaded(tmp_path, name, content, term):
    assert s3cas.build_vocabulary(write(tmp_path / name, content), tmp_path / "v").lookup(term)


RXNORM_NAMES = [
    ("17767", "IN", "amlodipine"),
    ("83367", "IN", "atorvastatin"),
    ("83366", "PIN", "atorvastatin calcium"),
    ("404773", "MIN", "amlodipine / atorvastatin"),
    ("404914", "BN", "Caduet"),
    ("597983", "SCDC", "atorvastatin 40 MG"),
    ("617311", "PSN", "atorvastatin calcium 40 MG Oral Tablet"),
    ("617311", "SCD", "atorvastatin 40 MG Oral Tablet"),
    ("317541", "DF", "Oral Tablet"),
]
RXNORM_RELATIONS = [
    ("83366", "form_of", "83367", "has_form"),
    ("404773", "has_part", "17767", "part_of"),
    ("404773", "has_part", "83367", "part_of"),
    ("404914", "tradename_of", "17767", "has_tradename"),
    ("404914", "tradename_of", "83367", "has_tradename"),
    ("597983", "has_ingredient", "83367", "ingredient_of"),
    ("617311", "consists_of", "597983", "constitutes"),
    ("617311", "has_dose_form", "317541", "dose_form_of"),
]
RXNORM = {
    "rrf/RXNCONSO.RRF": "".join(name_row(key, "RXNORM", k, key, n) for key, k, n in RXNORM_NAMES),
    "rrf/RXNREL.RRF": "".join(
        relation_row(b, "RO", a, rela, "RXNORM") + relation_row(a, "RO", b, inverse, "RXNORM")
        for a, rela, b, inverse in RXNORM_RELATIONS
    ),
    "rrf/RXNSTY.RRF": "83367|T109|||||\n83367|T121|||||\n",
    "prescribe/rrf/RXNCONSO.RRF": "",
}


def test_rxnorm_gives_each_drug_its_ingredients_codes(tmp_path):
    rxnorm = build(tmp_path, RXNORM, packed=True)
    assert one(rxnorm, "Caduet").codes == ("RXNORM:17767", "RXNORM:83367")
    tablet = one(rxnorm, "atorvastatin calcium 40 MG Oral Tablet")
    assert (tablet.name, tablet.codes) == ("atorvastatin 40 MG Oral Tablet", ("RXNORM:83367",))
    assert members(rxnorm, "amlodipine") == {"amlodipine", "amlodipine / atorvastatin", "Caduet"}
    assert one(rxnorm, "oral tablet").codes == ()
    assert one(rxnorm, "atorvastatin").types == ("orch", "phsu")


def tabs(*lines):
    return "".join(line.replace("|", "\t") + "\r\n" for line in lines)


SYNONYM, FULL = "900000000000013009", "900000000000003001"
RF2 = {
    "SnomedCT/Snapshot/Terminology/sct2_Concept_Snapshot_US1000124_20260301.txt": tabs(
        "id|effectiveTime|active|moduleId|definitionStatusId",
        *(f"{code}|20020131|1|1|1" for code in ("56265001", "22298006", "84114007")),
        "155374007|20020131|0|1|1",
    ),
    "SnomedCT/Snapshot/Terminology/sct2_Description_Snapshot-en_US1000124_20260301.txt": tabs(
        "id|effectiveTime|active|moduleId|conceptId|languageCode|typeId|term|caseSignificanceId",
        f"1|0|1|1|56265001|en|{FULL}|Heart disease (disorder)|1",
        f'2|0|1|1|22298006|en|{SYNONYM}|"Coronary|1',
        f"3|0|1|1|22298006|en|{SYNONYM}|MI - myocardial infarction|1",
        f"4|0|1|1|22298006|en|{SYNONYM}|Myocardial infarction|1",
        f"5|0|1|1|22298006|en|{FULL}|Infarction of heart (disorder)|1",
        f"6|0|0|1|22298006|en|{SYNONYM}|Withdrawn name|1",
        f"7|0|1|1|155374007|en|{FULL}|Retired failure (disorder)|1",
        f"8|0|1|1|84114007|en|{FULL}|Heart failure (disorder)|1",
    ),
    "SnomedCT/Snapshot/Terminology/sct2_Relationship_Snapshot_US1000124_20260301.txt": tabs(
        "id|effectiveTime|active|moduleId|sourceId|destinationId|relationshipGroup|typeId"
        "|characteristicTypeId|modifierId",
        "1|0|1|1|22298006|56265001|0|116680003|1|1",
        "2|0|0|1|84114007|22298006|0|116680003|1|1",
        "3|0|1|1|84114007|22298006|0|42752001|1|1",
    ),
    "SnomedCT/Snapshot/Terminology/sct2_RelationshipConcreteValues_Snapshot_US_20260301.txt": "",
    "SnomedCT/Snapshot/Refset/Language/der2_cRefset_LanguageSnapshot-en_US_20260301.txt": tabs(
        "id|effectiveTime|active|moduleId|refsetId|referencedComponentId|acceptabilityId",
        "a|0|1|1|900000000000509007|4|900000000000548007",
        "b|0|1|1|900000000000508004|2|900000000000548007",
    ),
    "SnomedCT/Full/Terminology/sct2_Concept_Full_US1000124_20260301.txt": "",
}


@pytest.mark.parametrize("packed", [False, True])
def test_rf2_takes_what_is_active(tmp_path, packed):
    snomed = build(tmp_path, RF2, packed=packed)
    infarction = one(snomed, "MI")
    assert (infarction.codes, infarction.types) == (("SNOMEDCT_US:22298006",), ("dsyn",))
    assert members(snomed, "heart disease") == {"Heart disease", "Myocardial infarction"}
    assert not snomed.lookup("withdrawn name") + snomed.lookup("retired failure")


def test_sources_merge_by_a_code_and_a_name(tmp_path):
    ours = "id,name,types,codes\n1,Heart failure,dsyn,SCTID:84114007\n2,Caduet,phsu,RXNORM:83367"
    table = write(tmp_path / "ours.csv", ours)
    assert one(build(tmp_path, RF2, table, packed=True), "heart failure").id == "1"
    assert len(build(tmp_path, RXNORM, table, packed=True).lookup("Caduet")) == 2


def test_loinc_gives_the_component_to_its_commonest_blood_test(tmp_path):
    table = """"LOINC_NUM","COMPONENT","SYSTEM","STATUS","LONG_COMMON_NAME","COMMON_TEST_RANK"
"2161-8","Creatinine","Urine","ACTIVE","Creatinine [Mass/volume] in Urine","1"
"38483-4","Creatinine","Bld","ACTIVE","Creatinine [Mass/volume] in Blood","283"
"2160-0","Creatinine","Ser/Plas","ACTIVE","Creatinine [Mass/volume] in Serum or Plasma","2"
"1-8","Old","Ser","DEPRECATED","Deprecated test","0"
"""
    files = {"LoincTable/Loinc.csv": table, "AccessoryFiles/PanelsAndForms/Loinc.csv": ""}
    loinc = build(tmp_path, files, packed=True)
    assert one(loinc, "creatinine").codes == ("LOINC:2160-0",)
    assert [concept.types for concept in loinc.concepts()] == [("lbpr",)] * 3


ATHENA = {
    "CONCEPT.csv": tabs(
        "concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept"
        "|concept_code|valid_start_date|valid_end_date|invalid_reason",
        "1|Heart disease|Condition|SNOMED|Disorder|S|56265001|0|0|",
        "2|Heart failure|Condition|SNOMED|Disorder|S|84114007|0|0|",
        "3|Heart failure, unspecified|Condition|ICD10CM|4-char billing code||I50.9|0|0|",
        "4|End stage heart failure|Condition|ICD10CM|5-char billing code||I50.84|0|0|",
        "5|Retired failure|Condition|SNOMED|Disorder||155374007|0|0|U",
        "6|Vitamin K antagonists|Drug|ATC|ATC 4th|C|B01AA|0|0|",
        "7|warfarin|Drug|RxNorm|Ingredient|S|11289|0|0|",
        "8|Coumadin|Drug|RxNorm|Brand Name||202421|0|0|",
        "9|warfarin Oral Tablet|Drug|RxNorm|Clinical Drug Form|S|374319|0|0|",
        "11|warfarin|Drug|ATC|ATC 5th|C|B01AA03|0|0|",
        "12|Heart failure|Meas Value|LOINC|Answer|S|LA1-8|0|0|",
        "10|Normal|Geography|OSM|8th level|S|1|0|0|",
    ),
    "CONCEPT_SYNONYM.csv": tabs(
        "concept_id|concept_synonym_name|language_concept_id",
        "2|HF - Heart failure|4180186",
        "2|insuficiencia cardíaca|4182511",
    ),
    "CONCEPT_ANCESTOR.csv": tabs(
        "ancestor_concept_id|descendant_concept_id|min_levels_of_separation"
        "|max_levels_of_separation",
        *("1|1|0|0", "1|2|1|1", "6|11|1|1", "11|7|0|0", "7|9|1|1", "6|9|2|2"),
    ),
    "CONCEPT_RELATIONSHIP.csv": tabs(
        "concept_id_1|concept_id_2|relationship_id|valid_start_date|valid_end_date|invalid_reason",
        *("3|2|Maps to|0|0|", "4|2|Maps to|0|0|", "2|4|Mapped from|0|0|", "8|7|Brand name of|0|0|"),
    ),
}


@pytest.mark.parametrize("packed", [False, True])
def test_athena(tmp_path, packed):
    athena = build(tmp_path, ATHENA, packed=packed)
    assert one(athena, "HF").codes == ("SNOMEDCT_US:84114007", "ICD10CM:I50.9")
    assert one(athena, "OMOP:2") == one(athena, "heart failure")
    assert one(athena, "end stage heart failure").codes == ("ICD10CM:I50.84",)
    assert len(athena.expand("heart disease")) == 3
    drugs = athena.expand("vitamin K antagonists")
    assert [concept.codes for concept in drugs] == [(), *[("RXNORM:11289",)] * 3]
    assert not any(map(athena.lookup, ["retired failure", "normal", "insuficiencia cardíaca"]))


@pytest.mark.parametrize("files", [UMLS, RXNORM, RF2, ATHENA], ids=range(4))
def test_one_file_stands_for_its_release(tmp_path, files):
    whole = list(build(tmp_path, files).concepts())
    first = tmp_path / "release" / next(iter(files))
    assert list(s3cas.build_vocabulary(first, tmp_path / "w").concepts()) == whole
