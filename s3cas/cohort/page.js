// Filters the patients. The choice is kept in the address, so that Back and reload restore it.
const kinds = byId("kinds");
const search = byId("search");
const patients = [...document.querySelectorAll(".patient")].map((card) => ({
  card,
  text: [...card.querySelectorAll("bdi, li")].map((part) => part.textContent).join("\n").toLowerCase(),
}));

function show() {
  const wanted = checkedIn(kinds);
  const words = search.value.trim().toLowerCase();
  for (const { card, text } of patients) {
    card.hidden = !wanted.includes(card.dataset.kind) || !text.includes(words);
  }
  const shown = patients.filter(({ card }) => !card.hidden).length;
  byId("count").textContent = `${counted(shown, "patient")} shown`;
}

function restore() {
  const saved = linkParameters();
  search.value = saved.get("search") ?? "";
  for (const box of boxesOf(kinds)) {
    box.checked = saved.has("show") ? saved.get("show").split(",").includes(box.value) : box.defaultChecked;
  }
  show();
}

document.addEventListener("input", () => {
  const state = new URLSearchParams({ show: checkedIn(kinds), search: search.value });
  history.replaceState(null, "", `#${state}`);
  show();
});
addEventListener("hashchange", restore);
restore();
