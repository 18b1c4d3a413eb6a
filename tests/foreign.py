"""Documents with another tool's types, and notes that are hard to write as XML."""

import cassis
from hypothesis import strategies as st
from support import write

TEXT = st.text(st.sampled_from("a <&\"'>\r\n\t🙂\x85\u2028é]"), max_size=12)
PRIMITIVES = {
    "String": TEXT,
    "Boolean": st.booleans(),
    "Byte": st.integers(0, 127),
    "Short": st.integers(-(2**15), 2**15 - 1),
    "Integer": st.integers(-(2**31), 2**31 - 1),
    "Long": st.integers(-(2**63), 2**63 - 1),
    "Float": st.floats(width=32, allow_nan=False).map(lambda x: x + 0.0),
    "Double": st.floats(allow_nan=False).map(lambda x: x + 0.0),
}
HARD_NOTES = {
    "emoji": "Pain 🙂 better, no rash.",
    "crlf": "Stable.\r\nMild edema",
    "feed": "Page one\x0cfever\x00and 🙂🙂 cough\x0b",
    "markup": '<b>"asthma" & ]]> gout</b>\tFußödem, 38.4 °C, 50 µg',
    "empty": "",
}


def foreign_types():
    types = cassis.TypeSystem()
    thing = types.create_type("org.other.type.Thing")
    for kind in PRIMITIVES:
        types.create_feature(thing, f"one{kind}", f"uima.cas.{kind}")
        types.create_feature(thing, f"many{kind}", f"uima.cas.{kind}Array")
    types.create_feature(thing, "link", thing)
    types.create_feature(thing, "links", "uima.cas.FSArray")
    types.create_feature(thing, "shared", "uima.cas.FSArray", multipleReferencesAllowed=True)
    types.create_feature(thing, "words", "uima.cas.StringArray", multipleReferencesAllowed=True)
    types.create_feature(thing, "chain", "uima.cas.FSList")
    return types


FOREIGN = foreign_types()


@st.composite
def foreign_cases(draw):
    text = draw(TEXT)
    cas, kind = cassis.Cas(FOREIGN, sofa_string=text), FOREIGN.get_type
    things = []
    # Distinct spans, so that a span tells which annotation a reference is to.
    spans = st.tuples(*[st.integers(0, len(text))] * 2).map(lambda span: tuple(sorted(span)))
    for begin, end in draw(st.lists(spans, max_size=4, unique=True)):
        thing = kind("Thing")(begin=begin, end=end)
        for name in draw(st.sets(st.sampled_from(sorted(PRIMITIVES)), max_size=4)):
            thing[f"one{name}"] = draw(PRIMITIVES[name])
            items = draw(st.lists(PRIMITIVES[name].filter(lambda x: x != ""), max_size=3))
            thing[f"many{name}"] = kind(f"uima.cas.{name}Array")(elements=items)
        if things and draw(st.booleans()):
            thing.link = draw(st.sampled_from(things))
            thing.links, thing.shared = (kind("FSArray")(elements=list(things)) for _ in "12")
            thing.words = kind("StringArray")(elements=["a <b>", "c"])
            thing.chain = kind("NonEmptyFSList")(head=things[0], tail=kind("EmptyFSList")())
        cas.add(thing)
        things.append(thing)
    return cas


def plain(value, whole=False):
    """A value as lists and tuples. A reference to an annotation becomes its span."""
    if isinstance(value, list):
        return list(map(plain, value))
    if not hasattr(value, "type"):
        return value
    if hasattr(value, "begin") and not whole:
        return value.begin, value.end
    names = [feature.name for feature in value.type.all_features if feature.name != "sofa"]
    return value.type.name, [(name, plain(getattr(value, name))) for name in names]


def foreign_file(folder):
    """A note with an indexed annotation that refers to an unindexed one, and a second view."""
    cas, thing = cassis.Cas(FOREIGN, sofa_string="🙂 no rash"), FOREIGN.get_type("Thing")
    hidden = thing(begin=2, end=4, sofa=cas.get_sofa())
    cas.add(thing(begin=5, end=9, oneString="kept", link=hidden))
    view = cas.create_view("other")
    view.sofa_string = "🙂🙂 two"
    view.add(thing(begin=3, end=6))
    write(folder / "TypeSystem.xml", FOREIGN.to_xml())
    return write(folder / "sub" / "note.xmi", cas.to_xmi())
