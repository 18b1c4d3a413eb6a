"""MeSH XML: descriptors, typed by tree number, and supplementary records, typed by class."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lxml import etree

from s3cas.framework.errors import S3casError
from s3cas.framework.files import open_bytes, read_list, xml_errors, xml_root
from s3cas.vocabulary.concept import Concept

SOURCE = "MSH"
_ROOTS = {"DescriptorRecordSet": "Descriptor", "SupplementalRecordSet": "SupplementalRecord"}
_CLASS_TYPES = {"1": "orch", "2": "topp", "3": "dsyn", "4": "orgm", "5": "popg", "6": "anst"}
_TREES = {
    prefix: (rank, semantic_type)
    for rank, (prefix, semantic_type) in enumerate(
        map(str.split, read_list(Path(__file__).parent.with_name("mesh_trees.tsv")))
    )
}
_LONGEST = max(map(len, _TREES))


def tree_types(tree_numbers: Iterable[str]) -> tuple[str, ...]:
    """The one semantic type of a heading, or none if it is in no tree."""
    found = []
    for number in tree_numbers:
        prefixes = (number[:length] for length in range(min(len(number), _LONGEST), 0, -1))
        found += [_TREES[prefix] for prefix in prefixes if prefix in _TREES][:1]
    return (min(found)[1],) if found else ()


def add_tree_parents(headings: Sequence[tuple[Concept, Sequence[str]]]) -> None:
    """Give each heading, paired with its tree numbers, the headings one step up as parents."""
    owners = {number: concept.id for concept, numbers in headings for number in numbers}
    for concept, numbers in headings:
        above = filter(None, (owners.get(number.rpartition(".")[0]) for number in numbers))
        concept.parents = tuple(dict.fromkeys([*above, *concept.parents]))


def read_mesh(path: Path) -> list[Concept]:
    root = xml_root(path).tag
    if root not in _ROOTS:
        raise S3casError(f"the root element is {root}, where MeSH has {' or '.join(_ROOTS)}")
    headings = []
    with open_bytes(path) as stream, xml_errors():
        tag = root.removesuffix("Set")
        for _, record in etree.iterparse(stream, tag=tag, resolve_entities=False):
            headings.append(_read_record(record, _ROOTS[root]))
            record.clear()
    add_tree_parents(headings)
    return [concept for concept, _ in headings]


def _read_record(record: etree._Element, kind: str) -> tuple[Concept, list[str]]:
    """A record's concept and its tree numbers."""

    def texts(path: str) -> list[str]:
        return [element.text.strip() for element in record.iterfind(path) if element.text]

    identifier, name = record.findtext(f"{kind}UI"), record.findtext(f"{kind}Name/String")
    if not identifier or not name:
        raise S3casError(f"line {record.sourceline}: a record without an id or a name")
    tree_numbers = texts("TreeNumberList/TreeNumber")
    types = tree_types(tree_numbers)
    if kind != "Descriptor":
        types = (_CLASS_TYPES.get(record.get("SCRClass", ""), "orch"),)
    terms = texts("ConceptList/Concept/TermList/Term/String")
    # A supplementary record lies under the headings that it is mapped to, of which a star marks
    # the main ones. A drug also lies under its actions, as warfarin under Anticoagulants.
    above = texts("HeadingMappedToList//DescriptorUI")
    above += texts("PharmacologicalActionList//DescriptorUI")
    parents = tuple(parent.lstrip("*") for parent in above)
    concept = Concept(identifier.strip(), name.strip(), types, (SOURCE,), terms, parents=parents)
    return concept, tree_numbers
