
// The index. All its state is in the address, so Back, reload and a bookmark keep it.
const ROWS_AT_ONCE = 200;
const [statusRow, groupRow, subtypes] = ["statuses", "groups", "subtypes"].map(byId);
const [conceptList, documentList] = ["concepts", "documents"].map((id) => {
  const parts = ["input[type=search]", ".hint", "tbody", ".more"];
  const [search, hint, body, more] = parts.map((part) => byId(id).querySelector(part));
  return { search, hint, body, more, limit: ROWS_AT_ONCE };
});
const documents = data.documents.map(([name, address, type, counts]) => ({ name, address, type, counts }));
let chosen = null;

// Case, accents, punctuation and a plural's s do not count in a search.
function plain(text) {
  const bare = text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  return bare.replace(/[^\p{L}\p{N}]+/gu, " ").replace(/(?<=\p{L}{3})s\b/gu, "").trim();
}

// Calls `visit` for each concept that the document has with a chosen status.
function eachMention({ counts }, isCounted, visit) {
  for (let place = 0; place < counts.length; place += 3) {
    if (isCounted[counts[place + 1]]) visit(data.concepts[counts[place]], counts[place + 2]);
  }
}

const countedStatuses = () => data.statuses.map((status) => checkedIn(statusRow).includes(status));

// Counts each concept's mentions and documents. A document counts once, however many subtypes it has.
let countedFor = null;
function count() {
  const [isCounted, rollsUp] = [countedStatuses(), subtypes?.checked];
  if (countedFor === `${isCounted} ${rollsUp}`) return;
  countedFor = `${isCounted} ${rollsUp}`;
  for (const concept of data.concepts) {
    Object.assign(concept, { mentions: 0, documents: 0, named: 0, latest: null });
  }
  for (const each of documents) {
    const add = (concept, mentions) => {
      concept.mentions += mentions;
      concept.documents += concept.latest !== each;
      concept.latest = each;
    };
    eachMention(each, isCounted, (concept, mentions) => {
      concept.named += mentions;
      add(concept, mentions);
      if (rollsUp) for (const number of concept.ancestors) add(data.concepts[number], mentions);
    });
  }
}

// How well a concept fits a search: 3 for a whole name or code, 2 for the start of words in its
// preferred name, 1 for those of another name or the start of a code, and otherwise 0.
function fit(concept, query) {
  concept.names ??= [concept.name, ...concept.words].map((name) => ` ${plain(name)}`);
  concept.keys ??= [concept.id, ...concept.codes]
    .flatMap((code) => [code, code.split(":").pop()])
    .map((code) => plain(code).replaceAll(" ", ""));
  const code = query.replaceAll(" ", "");
  if (concept.names.includes(` ${query}`) || concept.keys.includes(code)) return 3;
  const hasWords = (name) => query.split(" ").every((word) => name.includes(` ${word}`));
  if (hasWords(concept.names[0])) return 2;
  const startsCode = /\d/.test(code) && concept.keys.some((key) => key.startsWith(code));
  return Number(startsCode || concept.names.some(hasWords));
}

function fill(list, items, makeCells, hint) {
  const cell = (content) => make("td", "", ...[content].flat());
  const rows = items.slice(0, list.limit).map((item) => make("tr", "", ...makeCells(item).map(cell)));
  list.body.replaceChildren(...rows);
  list.more.hidden = items.length <= list.limit;
  list.hint.textContent = hint;
}

function conceptCells(concept) {
  const button = make("button", `mark ${concept.group}`, concept.name);
  button.setAttribute("aria-pressed", concept === chosen);
  Object.assign(button, { concept, tabIndex: -1, title: concept.codes.join(", ") });
  const below = concept.mentions - concept.named;
  const remark = concept.id + (below ? ` · ${counted(below, "mention")} of subtypes` : "");
  const numbers = [concept.documents, concept.mentions].map((each) => each.toLocaleString("en"));
  return [[button, " ", make("small", "", remark)], ...numbers];
}

// Broad classes such as Body Regions would head the list through their subtypes, though notes
// hardly name them. They are left to the search, as are concepts with another status only.
const isListed = (concept) => concept.named > concept.mentions / 20 || concept === chosen;

function showConcepts() {
  const [query, groups] = [plain(conceptList.search.value), checkedIn(groupRow)];
  for (const concept of data.concepts) {
    concept.fit = query ? fit(concept, query) : Number(isListed(concept));
  }
  const found = data.concepts.filter((concept) => concept.fit && groups.includes(concept.group));
  found.sort((a, b) => b.fit - a.fit || b.documents - a.documents || b.mentions - a.mentions);
  fill(conceptList, found, conceptCells, counted(found.length, "concept"));
  const buttons = [...conceptList.body.querySelectorAll("button")];
  const tabStop = buttons.find((button) => button.concept === chosen) ?? buttons[0];
  if (tabStop) tabStop.tabIndex = 0;
}

function documentCells({ name, address, type, mentions, concepts }) {
  const parameters = new URLSearchParams();
  for (const concept of concepts) parameters.append("concept", concept.id);
  for (const status of chosen ? checkedIn(statusRow) : []) parameters.append("status", status);
  parameters.set("from", location.pathname.split("/").pop() + location.hash);
  const link = make("a", "", name);
  link.href = `${address}#${parameters}`;
  const subtypeNames = [...concepts].filter((each) => each !== chosen).map((each) => each.name);
  const remark = [type, subtypeNames.join(", ")].filter(Boolean).join(" · ");
  return [[link, " ", make("small", "", remark)], mentions.toLocaleString("en")];
}

function showDocuments() {
  const [isCounted, number] = [countedStatuses(), data.concepts.indexOf(chosen)];
  const query = documentList.search.value.trim().toLowerCase();
  const groups = checkedIn(groupRow);
  const isWanted = (concept) =>
    chosen
      ? concept === chosen || (subtypes?.checked && concept.ancestors.includes(number))
      : groups.includes(concept.group);
  const found = documents.filter((each) => {
    Object.assign(each, { mentions: 0, concepts: new Set() });
    eachMention(each, isCounted, (concept, mentions) => {
      if (!isWanted(concept)) return;
      each.mentions += mentions;
      if (chosen) each.concepts.add(concept);
    });
    return (!chosen || each.mentions) && `${each.name} ${each.type}`.toLowerCase().includes(query);
  });
  const statuses = checkedIn(statusRow).join(" or ") || "no status chosen";
  const below = chosen?.mentions > chosen?.named ? " or a subtype" : "";
  const having = chosen ? ` with ${chosen.name}${below} (${statuses})` : "";
  fill(documentList, found, documentCells, counted(found.length, "document") + having);
}

const FILTERS = { status: statusRow, group: groupRow };
const SEARCHES = { search: conceptList.search, document: documentList.search };

function saveState() {
  const state = new URLSearchParams();
  for (const [key, box] of Object.entries(SEARCHES)) if (box.value) state.set(key, box.value);
  for (const [key, row] of Object.entries(FILTERS)) {
    if (boxesOf(row).some((box) => box.checked !== box.defaultChecked)) state.set(key, checkedIn(row));
  }
  if (subtypes && !subtypes.checked) state.set("subtypes", "no");
  if (chosen) state.set("concept", chosen.id);
  history.replaceState(null, "", `#${state}`);
  for (const link of document.querySelectorAll(".sibling")) link.hash = location.hash;
}

function loadState() {
  const state = linkParameters();
  for (const [key, box] of Object.entries(SEARCHES)) box.value = state.get(key) ?? "";
  for (const [key, row] of Object.entries(FILTERS)) {
    const values = state.get(key)?.split(",");
    for (const box of boxesOf(row)) box.checked = values?.includes(box.value) ?? box.defaultChecked;
  }
  if (subtypes) subtypes.checked = state.get("subtypes") !== "no";
  // A concept from another page of the index may occur in none of these documents.
  const id = state.get("concept");
  chosen = id && (data.concepts.find((concept) => concept.id === id) ?? { id, name: id });
  update();
}

function update() {
  saveState();
  count();
  showConcepts();
  showDocuments();
}

function choose(concept) {
  const focused = document.activeElement.concept;
  chosen = concept;
  update();
  [...conceptList.body.querySelectorAll("button")].find((each) => each.concept === focused)?.focus();
}

conceptList.body.addEventListener("click", ({ target }) => {
  if (target.concept) choose(target.concept === chosen ? null : target.concept);
});
// The concepts are one stop for Tab, and the arrows move among them.
byId("concepts").addEventListener("keydown", (event) => {
  const buttons = [...conceptList.body.querySelectorAll("button")];
  if (event.key === "Enter" && event.target === conceptList.search) return choose(buttons[0]?.concept);
  const next = buttons[buttons.indexOf(event.target) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
  next.focus();
});
for (const list of [conceptList, documentList]) {
  list.more.addEventListener("click", () => {
    list.limit *= 5;
    update();
  });
}
document.addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
document.addEventListener("input", update);
addEventListener("hashchange", loadState);
loadState();
