"""What the tests of the exports and of the service share."""

import os
import subprocess
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import s3cas

ASSERTED = "Pain 🙂\r\nHistory:\nasthma, gout, lupus, anemia, rash, cough, fever."
MENTIONS = {
    "Pain": {"semanticType": "sosy"},
    "asthma": {"assessed": True, "experiencer": "patient", "cui": "C0004096"},
    "gout": {"assessed": True, "negated": True, "cue": "no; never"},
    "lupus": {"assessed": True, "uncertain": True},
    "anemia": {"assessed": True, "historical": True, "section": "past_history"},
    "rash": {"assessed": True, "conditional": True},
    "cough": {"assessed": True, "experiencer": "family"},
    "fever": {"method": "reviewed", "conceptId": None, "semanticType": None},
}


def annotated(text=ASSERTED, mentions=MENTIONS, id="7"):
    """A CAS with a Mapping on each of the words, whose concept is MeSH's `D-word` by default."""
    cas = s3cas.Document(text, id).to_cas()
    for word, features in mentions.items():
        usual = {"conceptId": f"D-{word}", "codingScheme": "MSH", "semanticType": "dsyn"}
        given = usual | {"name": word, "confidence": 0.75} | features
        begin, columns = text.index(word), {name: [value] for name, value in given.items()}
        s3cas.annotate(cas, "Mapping", [begin], [begin + len(word)], **columns)
    return cas


@contextmanager
def serving(log, *arguments, token=""):
    """Run `s3cas serve` on a free loopback port, and give the port."""
    program = Path(sysconfig.get_path("scripts"), "s3cas")
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [program, "serve", "--port", "0", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | {"S3CAS_TOKEN": token},
        ) as server,
    ):
        try:
            address = server.stdout.readline()
            assert b"://127.0.0.1:" in address, log.read_text()
            yield int(address.rpartition(b":")[2])
        finally:
            server.terminate()
