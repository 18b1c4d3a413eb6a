"use strict";
// What the scripts of all pages share. Each page's own scripts follow this one.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data")?.textContent ?? "null");
const linkParameters = () => new URLSearchParams(location.hash.slice(1));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Strings become text nodes, so nothing from a note or a vocabulary is read as markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const boxesOf = (row) => [...row.querySelectorAll("input")];
const checkedIn = (row) => boxesOf(row).filter((box) => box.checked).map((box) => box.value);

// A click on a filter's name shows it alone, and a second click brings back what was shown before.
for (const row of document.querySelectorAll(".filters")) {
  let before = boxesOf(row).filter((box) => box.defaultChecked).map((box) => box.value);
  row.addEventListener("click", ({ target }) => {
    const value = target.closest("button")?.previousElementSibling.value;
    if (!value) return;
    const now = checkedIn(row);
    const isAlone = now.length === 1 && now[0] === value;
    if (now.length > 1) before = now;
    for (const box of boxesOf(row)) {
      box.checked = isAlone ? before.includes(box.value) : box.value === value;
    }
    row.dispatchEvent(new Event("input", { bubbles: true }));
  });
}
