
// The review page. The server holds the state: each key sends one request and shows its reply.
const [problem, query, entry, results] = ["problem", "query", "entry", "results"].map(byId);
const NO_CONCEPT = { id: null, type: null, name: "No concept fits" };
let view = null;
let entryMode = null; // "search" or "add" while the text box is open.
let found = [];
let highlighted = 0;
const term = () => view.terms[view.current];

// Steps run one after another, so a quick typist loses no key. After a failure the waiting
// steps are dropped, since they were meant for a term that has not come up.
let queue = Promise.resolve();
let [waitingSteps, failures] = [0, 0];
function enqueue(step) {
  const failuresBefore = failures;
  waitingSteps += 1;
  document.body.setAttribute("aria-busy", "true");
  queue = queue
    .then(async () => {
      if (failures !== failuresBefore) return;
      await step();
      problem.hidden = true;
    })
    .catch((error) => {
      failures += 1;
      Object.assign(problem, { hidden: false, textContent: `Not saved: ${error.message}.` });
    })
    .finally(() => document.body.setAttribute("aria-busy", --waitingSteps > 0));
}

async function ask(request) {
  const reply = await fetch(location.pathname, { method: "POST", body: JSON.stringify(request) }).catch(() => {
    throw new Error("the server does not answer. Start it again and open the new link");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

async function act(action, fields = {}) {
  view = await ask({ action, ...fields });
  showNote();
  showTerm();
}

const actOnTerm = (action, fields) => act(action, { note: view.note, key: view.current, ...fields });
const choose = ({ id, type }) => actOnTerm("Choose", { id, type });

let shownNotes = [];
function showNote() {
  const { answered, total, withoutStatus } = view.progress;
  Object.assign(byId("bar"), { max: total || 1, value: answered });
  const lacking = withoutStatus ? ` · ${withoutStatus} without a status` : "";
  byId("progress").textContent = `${answered} of ${total} answered${lacking}`;
  byId("finished").hidden = answered < total || withoutStatus > 0;
  const option = ([name, left]) => new Option(left ? `${name} (${left} left)` : `${name} ✓`, name);
  // Only the changed entries are replaced, since a review may have thousands of notes.
  view.notes.forEach((each, place) => {
    if (shownNotes[place]?.[1] !== each[1]) byId("notes").options[place] = option(each);
  });
  shownNotes = view.notes;
  byId("notes").value = view.note;
  note.lang = byId("words").lang = view.language;
  note.dir = view.direction;
  note.innerHTML = view.html; // The server has escaped the note's text.
}

function choice(key, isChosen, ...content) {
  const button = make("button", "", key.length === 1 && make("kbd", "", key.toUpperCase()), " ", ...content);
  button.dataset.key = key;
  button.setAttribute("aria-pressed", Boolean(isChosen));
  return button;
}

function senseChoice(key, sense, isChosen) {
  const about = [sense.typeName, sense.id].filter(Boolean).join(" · ");
  return choice(key, isChosen, sense.name, " ", make("small", "", about));
}

function showTerm() {
  const { span, isTerm, options, chosen, status, votes } = term();
  for (const mark of note.querySelectorAll(".mark")) {
    mark.classList.toggle("selected", mark.dataset.key === view.current);
  }
  note.querySelector(".selected").scrollIntoView({ block: "nearest" });
  byId("words").textContent = `“${wordsAt(span)}”`;
  byId("votes").replaceChildren(...votes.flatMap(([name, said]) => [make("dt", "", name), make("dd", "", said)]));
  const isChosen = (sense) => chosen && chosen.id === sense.id && (chosen.id || chosen.type === sense.type);
  byId("options").replaceChildren(
    ...options.map((sense, place) => senseChoice(`${place + 1}`, sense, isChosen(sense))),
    senseChoice("0", NO_CONCEPT, isChosen(NO_CONCEPT)),
    choice("x", !isTerm, "Not a term"),
  );
  const statuses = Object.entries(data.statusKeys);
  byId("statuses").replaceChildren(...statuses.map(([key, name]) => choice(key, name === status, name)));
  byId("concept-step").classList.toggle("asked", isTerm && !chosen);
  byId("status-step").classList.toggle("asked", Boolean(chosen) && !status);
}

// The text box opens and closes at once, outside the queue, so that the next key goes where it should.
function setEntry(mode) {
  entryMode = mode;
  entry.hidden = !mode;
  byId("question").hidden = Boolean(mode);
  query.value = "";
  query.placeholder = mode === "add" ? "The missed words, as the note has them" : "A name, type, CUI or code";
  query.setAttribute("aria-label", query.placeholder);
  results.replaceChildren();
  if (mode) query.focus();
  else query.blur();
}

function showResults() {
  results.replaceChildren(...found.map((sense, place) => senseChoice(`found ${place}`, sense, place === highlighted)));
  if (!found.length && query.value) results.append(make("p", "hint", "Nothing found."));
}

let searched = null;
async function search(words) {
  if (words === searched) return;
  found = (await ask({ action: "Search", query: words })).results;
  [searched, highlighted] = [words, 0];
  showResults();
}

function submitEntry(place = null) {
  const [mode, words] = [entryMode, query.value];
  setEntry(null);
  if (!words.trim()) return;
  enqueue(async () => {
    if (mode === "add") {
      const span = nearestSpan(words, term().span);
      if (!span) throw new Error("the note does not have these words");
      return act("Add", { note: view.note, span });
    }
    await search(words);
    searched = null;
    if (!found.length) throw new Error("the search found nothing");
    return choose(found[place ?? highlighted]);
  });
}

function mend(edge, step) {
  const span = movedByWord(term().span, edge, step);
  return span && actOnTerm("SetSpan", { span });
}

// The step for a key, or undefined if it has none. `selection` is the span that was selected then.
function stepFor(key, selection) {
  if (key in data.statusKeys) return () => actOnTerm("SetStatus", { status: data.statusKeys[key] });
  if (/^\d+$/.test(key)) {
    return () => {
      const sense = [NO_CONCEPT, ...term().options][key];
      if (!sense) throw new Error(`this term has no option ${key}`);
      return choose(sense);
    };
  }
  return {
    x: () => actOnTerm("SetSpan", { span: null }),
    u: () => act("Undo"),
    n: () => act("Add", { note: view.note, span: selection }),
    s: () => {
      if (!selection) throw new Error("first select the term's words in the note");
      return actOnTerm("SetSpan", { span: selection });
    },
    Enter: () => actOnTerm("Move", { step: 0 }),
    ArrowLeft: () => actOnTerm("Move", { step: -1 }),
    ArrowRight: () => actOnTerm("Move", { step: 1 }),
    "Shift+ArrowLeft": () => mend(1, -1),
    "Shift+ArrowRight": () => mend(1, 1),
    "Shift+ArrowUp": () => mend(0, -1),
    "Shift+ArrowDown": () => mend(0, 1),
  }[key];
}

// Does what a key or its button stands for, and tells whether it stands for anything.
function press(key) {
  const selection = selectedSpan();
  const mode = { "/": "search", n: !selection && "add" }[key];
  const step = stepFor(key, selection);
  if (mode) setEntry(mode);
  else if (step) enqueue(step);
  return Boolean(mode || step);
}

function keyInEntry(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") setEntry(null);
  if (event.key === "Enter" && event.target === query) submitEntry();
  if (!step || entryMode !== "search") return;
  event.preventDefault();
  enqueue(() => {
    highlighted = Math.max(Math.min(highlighted + step, found.length - 1), 0);
    showResults();
  });
}

document.addEventListener("keydown", (event) => {
  if (entryMode) return keyInEntry(event);
  const isOwnKey = event.target.matches("select") || (event.target.matches("button") && event.key === "Enter");
  if (isOwnKey || event.altKey || event.ctrlKey || event.metaKey) return;
  const isArrow = event.key.startsWith("Arrow");
  if (event.repeat && !isArrow) return; // A key that is held down must not answer term after term.
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (press(isArrow && event.shiftKey ? `Shift+${key}` : key)) event.preventDefault();
});
// A click on a button leaves the focus and the note's selection where they are.
byId("panel").addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
byId("panel").addEventListener("click", ({ target }) => {
  const key = target.closest("button")?.dataset.key;
  if (key?.startsWith("found ")) submitEntry(Number(key.split(" ")[1]));
  else if (key) press(key);
});
note.addEventListener("click", ({ target }) => {
  const key = target.closest(".mark")?.dataset.key;
  if (!key || selectedSpan()) return;
  enqueue(() => {
    if (key in view.terms) view.current = key;
    showTerm();
  });
});
query.addEventListener("input", () => {
  const words = query.value;
  if (entryMode === "search") enqueue(() => words === query.value && search(words));
});
byId("notes").addEventListener("change", ({ target }) => {
  const name = target.value;
  target.blur();
  enqueue(() => act("Open", { note: name }));
});

byId("person").textContent = data.person;
enqueue(() => act("Start"));
