
// Selecting terms in a note. A term is known by its number, and may have several pieces of text.
const [note, panel, details, groups, matchBar] = ["note", "panel", "details", "groups", "matches"].map(byId);
const help = [...details.childNodes];
const pieces = data.terms.map(() => []);
for (const piece of note.querySelectorAll("[data-term]")) pieces[piece.dataset.term].push(piece);
const buttons = pieces.map((own) => own.find((piece) => piece.matches(".mark")));
const numbers = [...data.terms.keys()];
const isShown = (number) => !buttons[number].classList.contains("off");
const numberOf = (element) => Number(element.dataset.term);

let selected = null;
let matches = [];

// The note is one stop for Tab, and the arrows move within it.
let tabStop = null;
function setTabStop(number) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = buttons[number];
  if (tabStop) tabStop.tabIndex = 0;
}

function select(number) {
  selected = number;
  const term = data.terms[number];
  for (const each of note.querySelectorAll(".selected, .clue")) each.classList.remove("selected", "clue");
  for (const piece of pieces[number] || []) piece.classList.toggle("selected", piece.matches(".mark"));
  for (const [begin, end] of term?.clues || []) {
    for (const word of note.querySelectorAll(`[data-clue="${begin}-${end}"]`)) word.classList.add("clue");
  }
  details.replaceChildren(...(term ? describe(term) : help));
  panel.classList.toggle("open", Boolean(term));
  if (term) setTabStop(number);
  showMatches();
}

function go(number) {
  if (number === undefined) return;
  if (!isShown(number)) {
    boxesOf(groups).find((box) => box.value === data.terms[number].group).checked = true;
    filter();
  }
  select(number);
  buttons[number].focus();
}

function filter() {
  const shown = checkedIn(groups);
  data.terms.forEach((term, number) => {
    for (const piece of pieces[number]) piece.classList.toggle("off", !shown.includes(term.group));
  });
  if (selected !== null && !isShown(selected)) select(null);
  setTabStop(selected ?? numbers.find(isShown));
}

function showMatches() {
  const place = matches.indexOf(selected);
  matchBar.hidden = !matches.length;
  matchBar.firstElementChild.textContent =
    place < 0 ? counted(matches.length, "matching mention") : `Match ${place + 1} of ${matches.length}`;
}

// Goes to the next or the previous match, and round from the last to the first.
function stepThroughMatches(step) {
  const ordered = step > 0 ? matches : [...matches].reverse();
  go(ordered.find((number) => step * (number - (selected ?? -1)) > 0) ?? ordered[0]);
}

// A link names a mention by its offsets, or the concepts and statuses that were chosen in the
// index. Where no mention has just those offsets, the first one that overlaps them stands in.
function follow(link) {
  const [concepts, statuses] = [link.getAll("concept"), link.getAll("status")];
  const hasStatus = (term) => !statuses.length || statuses.includes(term.status || "not assessed");
  const where = (test) => numbers.filter((number) => test(data.terms[number]));
  if (!link.has("at")) matches = where((term) => concepts.includes(term.conceptId) && hasStatus(term));
  if (link.has("from") && byId("index")) {
    // The way back leads to the page of the index that was left, in the state that it had.
    const [file, state] = link.get("from").split("#");
    const folder = byId("index").getAttribute("href").match(/^(\.\.\/)*/)[0];
    if (/^index[~\w]*\.html$/.test(file)) byId("index").href = `${folder}${file}#${state ?? ""}`;
  }
  const [begin, end] = (link.get("at") || "").split("-").map(Number);
  const exact = where(({ at }) => at[0] === begin && at[1] === end);
  const near = where(({ at }) => at[0] < end && at[1] > begin);
  go(exact[0] ?? near[0] ?? matches[0]);
}

// A click takes the innermost term. Each further click there takes the one around it.
note.addEventListener("click", ({ target }) => {
  const around = [];
  for (let piece = target; piece !== note; piece = piece.parentElement) {
    if (piece.matches(".mark:not(.off)")) around.push(numberOf(piece));
  }
  go(around[(around.indexOf(selected) + 1) % around.length]);
});
note.addEventListener("focusin", ({ target }) => {
  if (target.matches(".mark:not(.off):focus-visible")) select(numberOf(target));
});
note.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const here = numberOf(event.target);
  const isWanted = (each) => each === here || !event.shiftKey || buttons[each].matches(".contested");
  const all = numbers.filter(isShown).filter(isWanted);
  const place = all.indexOf(here);
  const moves = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: all.length - 1 };
  Object.assign(moves, { Enter: place, " ": place });
  if (event.key in moves) {
    event.preventDefault();
    go(all[moves[event.key]]);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { n: 1, p: -1 }[event.key.toLowerCase()];
  if (step) stepThroughMatches(step);
  if (event.key === "Escape") select(null);
});
document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.matches("#matches button")) stepThroughMatches(Number(target.dataset.step));
  if (target.matches("#details button")) go(numberOf(target));
  if (target.matches("#close, #help")) select(null);
  if (target.matches("#help")) panel.classList.add("open");
  if (target.matches(".facts a")) {
    event.preventDefault(); // In a notebook's frame, the link would load the notebook.
    follow(new URLSearchParams(target.getAttribute("href").slice(1)));
  }
});
groups.addEventListener("input", filter);
addEventListener("hashchange", () => follow(linkParameters()));

data.terms.forEach((term, number) => {
  buttons[number].setAttribute("role", "button");
  buttons[number].tabIndex = -1;
  buttons[number].title = [term.name || data.groups[term.group], term.status].filter(Boolean).join(", ");
});
filter();
follow(linkParameters());
