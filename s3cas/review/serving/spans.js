
// Spans in the note. The server counts characters where JavaScript counts UTF-16 units.
const note = byId("note");
const lengthOf = (text) => [...text].length;
const wordsAt = ([begin, end]) => [...note.textContent].slice(begin, end).join("");

// The span of the text that is selected in the note, or null.
function selectedSpan() {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || range.collapsed || !note.contains(range.commonAncestorContainer)) return null;
  const before = new Range();
  before.setStart(note, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const begin = lengthOf(before.toString());
  return [begin, begin + lengthOf(range.toString())];
}

// The spans of all matches of a pattern that has the flag g.
function spansOf(pattern) {
  const text = note.textContent;
  let [unit, character] = [0, 0];
  return [...text.matchAll(pattern)].map((match) => {
    character += lengthOf(text.slice(unit, match.index));
    unit = match.index;
    return [character, character + lengthOf(match[0])];
  });
}

// The span with its start (edge 0) or its end (edge 1) moved by one word, forwards or backwards.
function movedByWord(span, edge, step) {
  const places = spansOf(/[\p{L}\p{M}\p{N}]+/gu).map((word) => word[edge]);
  if (step < 0) places.reverse();
  const moved = [...span];
  moved[edge] = places.find((place) => step * (place - span[edge]) > 0) ?? span[edge];
  return moved[0] < moved[1] && moved[edge] !== span[edge] ? moved : null;
}

// The place of these words in the note that is nearest to a span, or undefined.
function nearestSpan(words, near) {
  const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const found = spansOf(new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "giu"));
  return found.sort((a, b) => Math.abs(a[0] - near[0]) - Math.abs(b[0] - near[0]))[0];
}
