"use strict";
const groups = document.getElementById("groups");
const [concepts, documents] = ["concepts", "documents"].map((id) => {
  const section = document.getElementById(id);
  const rows = [...section.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => row.cells[0].textContent.toLowerCase());
  const [search, status] = ["input", ".hint"].map((part) => section.querySelector(part));
  return { section, rows, texts, search, status };
});
let chosen = null;

function show(list, allowed, suffix = "") {
  const query = list.search.value.trim().toLowerCase();
  let count = 0;
  list.rows.forEach((row, place) => {
    row.hidden = !(list.texts[place].includes(query) && allowed(row, place));
    count += !row.hidden;
  });
  list.status.textContent = `${count.toLocaleString("en")}${suffix}`;
}

function update() {
  const hidden = [...groups.querySelectorAll("input:not(:checked)")].map((box) => box.value);
  show(concepts, (row) => !hidden.includes(row.className));
  if (chosen?.hidden) return choose(null);
  const having = chosen && new Set(chosen.dataset.documents.split(" ").map(Number));
  const suffix = chosen ? ` with ${chosen.querySelector("button").textContent}` : "";
  show(documents, (_, place) => !having || having.has(place), suffix);
}

function choose(row) {
  chosen?.querySelector("button").setAttribute("aria-pressed", "false");
  chosen = row;
  chosen?.querySelector("button").setAttribute("aria-pressed", "true");
  const hash = chosen ? `#${new URLSearchParams({ concept: chosen.dataset.id })}` : "";
  for (const link of documents.section.querySelectorAll("a")) {
    link.setAttribute("href", link.getAttribute("href").split("#")[0] + hash);
  }
  update();
}

concepts.section.addEventListener("click", ({ target }) => {
  const row = target.closest("button")?.closest("tr");
  if (row) choose(row === chosen ? null : row);
});
// The concepts are one stop for Tab, and the arrows move among them.
const buttons = concepts.rows.map((row) => row.querySelector("button"));
const visible = () => buttons.filter((button) => !button.closest("tr").hidden);
function setStop(stop) {
  for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
}
concepts.section.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const all = step ? visible() : [];
  const next = all[all.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  setStop(next);
  next.focus();
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
function refresh() {
  update();
  setStop(visible()[0]);
}
document.addEventListener("input", refresh);
refresh();
