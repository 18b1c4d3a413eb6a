"""Stand-ins for eHOST and INCEpTION, which load and save files as those tools do.

They share no code with s3cas. Annotations are edited by the text that they cover.
"""

import re
import zipfile
from dataclasses import dataclass, field

import cassis
from lxml import etree
from lxml.builder import E

LAYER = "s3cas.inception.Concept"
DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"


def _built_in():
    types = cassis.TypeSystem()
    for name in ("Token", "Sentence"):
        types.create_type(f"{DKPRO}.segmentation.type.{name}")
    about = types.create_type(f"{DKPRO}.metadata.type.DocumentMetaData")
    for name in ("documentTitle", "documentId"):
        types.create_feature(about, name, "uima.cas.String")
    return types


@dataclass
class Annotation:
    begin: int
    end: int
    label: str = "Concept"
    values: dict = field(default_factory=dict)


class Editor:
    """Offsets are in UTF-16 units."""

    def covered(self, annotation):
        units = self.text.encode("utf-16-le")
        return units[2 * annotation.begin : 2 * annotation.end].decode("utf-16-le")

    def span(self, words):
        begin = len(self.text[: self.text.index(words)].encode("utf-16-le")) // 2
        return begin, begin + len(words.encode("utf-16-le")) // 2

    def find(self, words):
        [found] = [each for each in self.annotations if self.covered(each) == words]
        return found

    def choose(self, words, choice):
        """`choice` is the name of a rival on offer, or else what is typed."""
        values = self.find(words).values
        offered = " | ".join(value for name, value in values.items() if name.startswith("rival"))
        number = re.search(rf"(\d+): {re.escape(choice)} \(", offered)
        values["choice"] = number[1] if number else choice

    def move(self, words, to):
        found = self.find(words)
        found.begin, found.end = self.span(to)

    def delete(self, words):
        self.annotations.remove(self.find(words))

    def add(self, words, **values):
        self.annotations.append(Annotation(*self.span(words), values=values))


class Ehost(Editor):
    def __init__(self, project, name):
        note = project / "corpus" / f"{name}.txt"
        with note.open(encoding="utf-8") as lines:
            self.text = "".join(line.removesuffix("\n") + "\n" for line in lines)
        self.path = project / "saved" / f"{note.name}.knowtator.xml"
        root = etree.parse(self.path).getroot()
        by_id = {each.get("id"): each for each in root}
        self.annotations = []
        for each in root.iter("annotation"):
            kind, span = by_id[each.find("mention").get("id")], each.find("span")
            slots = [by_id[link.get("id")] for link in kind.iter("hasSlotMention")]
            values = {slot[0].get("id"): slot[1].get("value") for slot in slots}
            label = kind.find("mentionClass").get("id")
            self.annotations.append(
                Annotation(int(span.get("start")), int(span.get("end")), label, values)
            )

    def save(self):
        root, ids = E.annotations(), (f"EHOST_Instance_{n}" for n in range(1, 10**6))
        for each in reversed(self.annotations):
            mention, values = next(ids), dict(each.values)
            comment = (
                [E.annotationComment(f'"{values.pop("comment")}"')] if "comment" in values else []
            )
            span = E.span(start=str(each.begin), end=str(each.end))
            text = E.spannedText(" ".join(self.covered(each).split()))
            root.append(E.annotation(E.mention(id=mention), span, text, *comment))
            kind = E.classMention(E.mentionClass(id=each.label), id=mention)
            for name, value in values.items():
                slot = next(ids)
                kind.append(E.hasSlotMention(id=slot))
                content = E.mentionSlot(id=name), E.stringSlotMentionValue(value=value)
                root.append(E.stringSlotMention(*content, id=slot))
            root.append(kind)
        root.append(E.eHOST_Adjudication_Status(version="1.0"))
        self.path.write_bytes(etree.tostring(root, encoding="UTF-8", pretty_print=True))


class Inception(Editor):
    def __init__(self, desk, name, built_in=None, layers=True):
        self.desk, self.name = desk, name
        upload = desk / "upload" if (desk / "upload").exists() else desk
        types = [built_in or _built_in()]
        types += [cassis.load_typesystem(upload / "layers.xml")] if layers else []
        self.types = cassis.merge_typesystems(*types)
        self.cas = cassis.load_cas_from_xmi(upload / f"{name}.xmi", self.types, lenient=not layers)
        self.text, self.annotations = self.cas.sofa_string, []
        for each in list(self.cas.select(LAYER)) if layers else ():
            values = {f.name: each.get(f.name) for f in each.type.features if each.get(f.name)}
            units = [len(self.text[:n].encode("utf-16-le")) // 2 for n in (each.begin, each.end)]
            self.annotations.append(Annotation(*units, values=values))
            self.cas.remove(each)

    def save(self, user=None):
        """Export the document, and return the ZIP."""
        user, units = user or self.desk.name, self.text.encode("utf-16-le")
        for each in self.annotations:
            begin, end = (len(units[: 2 * n].decode("utf-16-le")) for n in (each.begin, each.end))
            self.cas.add(self.types.get_type(LAYER)(begin=begin, end=end, **each.values))
        about = self.types.get_type(f"{DKPRO}.metadata.type.DocumentMetaData")
        self.cas.add(about(begin=0, end=0, documentTitle=f"{self.name}.xmi", documentId=user))
        path = self.desk / "returned" / f"{self.name}.zip"
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"{user}.xmi", self.cas.to_xmi())
            archive.writestr("TypeSystem.xml", self.types.to_xml())
        return path
