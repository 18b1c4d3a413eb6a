"use strict";
const terms = JSON.parse(document.getElementById("terms").textContent);
const [note, panel, groups] = ["note", "panel", "groups"].map((id) => document.getElementById(id));
const pieces = [...note.querySelectorAll(".mark")];
const buttons = pieces.filter((piece) => piece.hasAttribute("role"));
const help = [...panel.childNodes];
const termOf = (piece) => terms[piece.dataset.term];
const shown = () => buttons.filter((button) => !button.classList.contains("off"));

const EVIDENCE = {
  definition: "the note spells it out",
  reviews: "what reviewers chose before",
  neighbours: "the words and terms beside it",
  patterns: "the semantic types around it",
  topic: "what the passage is about",
  note: "other terms in this note",
  frequency: "how common the sense is",
  wording: "the form of the term",
  score: "how well the name fits",
};

// Strings become text nodes, so nothing from a note or a vocabulary is read as markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function percent(share) {
  if (share > 0.99 && share < 1) return ">99%";
  return share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
}

function facts(rows) {
  const given = rows.filter(([, value]) => value);
  const cells = given.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]);
  return make("dl", "", ...cells);
}

function rival(each, term) {
  const chosen = each.id === term.conceptId;
  const known = each.probability !== null;
  const name = make("span", "", chosen && "✓ ", each.name || each.id, " ", make("small", "", each.type));
  const figure = known ? percent(each.probability) : each.score !== null && `score ${each.score}`;
  const row = make("li", `rival ${each.group}${chosen ? " chosen" : ""}`, name, make("span", "", figure));
  row.title = each.id;
  if (known) {
    const bar = make("div", "");
    bar.style.width = `${100 * each.probability}%`;
    row.append(make("div", "track", bar));
  }
  return row;
}

function describe(term) {
  const flags = term.assertion || [];
  const chips = [make("span", `chip ${term.group}`, term.groupName)];
  if (term.status) {
    chips.push(make("span", term.status === "absent" ? "chip negated" : "chip", term.status));
  }
  const unnamed = term.group === "OPEN" ? "No concept chosen" : "No concept";
  const parts = [
    make("p", "hint", `“${term.text}”`),
    make("h2", "", term.name || term.conceptId || term.semanticType || unnamed),
    make("div", "chips", ...chips),
    facts([
      ["Concept", [term.conceptId, term.codingScheme].filter(Boolean).join(" · ")],
      ["CUI", term.cui !== term.conceptId && term.cui],
      ...(term.codes || []),
      ["Type", term.semanticType],
      ["Confidence", "confidence" in term && percent(term.confidence)],
      ["Method", term.method],
      ["Assertion", term.assertion && (flags.join(", ") || "not assessed")],
      ["Status confidence", "statusConfidence" in term && percent(term.statusConfidence)],
      ["Cue", term.cue && `“${term.cue}”`],
      ["Section", term.section],
    ]),
  ];
  if (term.rivals) {
    const ranked = [...term.rivals].sort((a, b) => b.probability - a.probability);
    parts.push(make("h3", "", "Rivals"), make("ul", "", ...ranked.map((each) => rival(each, term))));
  }
  const evidence = [
    ...(term.evidence || []).map((kind) => [kind, EVIDENCE[kind] || kind]),
    ...(term.patterns || []).map(([types, type, probability]) => [
      "pattern",
      `${types.join(" → ")} gives ${type} ${percent(probability)}`,
    ]),
  ];
  if (evidence.length) parts.push(make("h3", "", "Evidence"), facts(evidence));
  return parts;
}

// The note is one stop for Tab, and the arrows move within it.
let stop = null;
let selected = null;
function setStop(button) {
  if (stop) stop.tabIndex = -1;
  stop = button;
  if (stop) stop.tabIndex = 0;
}

function select(button) {
  selected = button;
  for (const piece of pieces) {
    piece.classList.toggle("selected", piece.dataset.term === button?.dataset.term);
  }
  panel.replaceChildren(...(button ? describe(termOf(button)) : help));
  if (button) setStop(button);
}

function go(button) {
  if (!button) return;
  select(button);
  button.focus();
}

function filter() {
  const hidden = [...groups.querySelectorAll("input:not(:checked)")].map((box) => box.value);
  for (const piece of pieces) piece.classList.toggle("off", hidden.includes(termOf(piece).group));
  if (selected?.classList.contains("off")) select(null);
  setStop(selected || shown()[0]);
}

note.addEventListener("click", ({ target }) => {
  const piece = target.closest(".mark:not(.off)");
  if (piece) go(buttons.find((button) => button.dataset.term === piece.dataset.term));
});
note.addEventListener("focusin", ({ target }) => {
  if (target.matches(".mark:not(.off)")) select(target);
});
note.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const here = event.target;
  const wanted = (each) => each === here || !event.shiftKey || each.classList.contains("contested");
  const all = shown().filter(wanted);
  const place = all.indexOf(here);
  const moves = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: all.length - 1 };
  Object.assign(moves, { Enter: place, " ": place });
  if (event.key in moves) {
    event.preventDefault();
    go(all[moves[event.key]]);
  }
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && select(null));
groups.addEventListener("change", filter);

for (const button of buttons) {
  const term = termOf(button);
  button.title = [term.name || term.groupName, ...(term.assertion || [])].join(", ");
}
filter();

// A link names a mention by its offsets, or a concept. Where no mention has just those offsets,
// the first one that overlaps them stands in.
function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const [begin, end] = (link.get("at") || "").split("-").map(Number);
  const find = (test) => buttons.find((button) => test(termOf(button)));
  go(
    find(({ at }) => at[0] === begin && at[1] === end) ||
      find(({ at }) => at[0] < end && at[1] > begin) ||
      find(({ conceptId }) => conceptId === link.get("concept")),
  );
}
addEventListener("hashchange", followLink);
followLink();
