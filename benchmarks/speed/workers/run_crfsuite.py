"""A plain CRF recognizer: words, affixes and case in a window of five, for 100 iterations."""

import re
from pathlib import Path

import pycrfsuite

from benchmarks.speed.workers.stopwatch import Work, new_folder, read_blocks, timed


def train() -> Work:
    @timed()
    def work(folder: Path) -> None:
        trainer = pycrfsuite.Trainer(params={"max_iterations": 100}, verbose=False)
        for title, abstract, *lines in read_blocks(folder):
            text = " ".join(line.split("|", 2)[2] for line in (title, abstract))
            rows = [row for line in lines if "Disease" in (row := line.split("\t"))]
            tags = {at: "I" for row in rows for at in range(int(row[1]), int(row[2]))}
            tags |= {int(row[1]): "B" for row in rows}
            tokens = list(re.finditer(r"\w+|\S", text))
            labels = [tags.get(token.start(), "O") for token in tokens]
            trainer.append(_features([token[0] for token in tokens]), labels)
        trainer.train(str(new_folder() / "model"))

    return work


def _features(words: list[str]) -> list[list[str]]:
    own = [(word.lower(), f"<{word[:3]}", f">{word[-3:]}", word.istitle()) for word in words]
    padded = [(), (), *own, (), ()]
    return [
        [f"{shift}{value}" for shift in range(5) for value in padded[place + shift]]
        for place in range(len(words))
    ]
