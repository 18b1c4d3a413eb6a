
// The details of a term, as the elements of the panel beside the note.
function percent(share) {
  if (share > 0.99 && share < 1) return ">99%";
  return share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
}

function definitions(rows) {
  const given = rows.filter(([, value]) => value);
  const cells = given.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]);
  return make("dl", "", ...cells);
}

function rivalRow(rival, term) {
  const isChosen = rival.id === term.conceptId;
  const isKnown = rival.probability !== null;
  const type = make("small", "", rival.type);
  const name = make("span", "", isChosen && "✓ ", rival.name || rival.id, " ", type);
  const figure = isKnown ? percent(rival.probability) : rival.score !== null && `score ${rival.score}`;
  const row = make("li", `rival ${rival.group}`, name, make("span", "", figure));
  row.classList.toggle("chosen", isChosen);
  row.title = rival.id;
  if (isKnown) {
    const bar = make("div", "");
    bar.style.width = `${100 * rival.probability}%`;
    row.append(make("div", "track", bar));
  }
  return row;
}

// Buttons for the terms that share some of this one's text, which may be hard to click.
function overlapping(term) {
  const buttons = data.terms.flatMap((other, number) => {
    const overlaps = other.at[0] < term.at[1] && other.at[1] > term.at[0];
    if (other === term || !overlaps) return [];
    const button = make("button", `mark ${other.group}`, other.name || other.text);
    button.dataset.term = number;
    return [button];
  });
  return buttons.length ? [make("h3", "", "Overlaps with"), make("p", "legend", ...buttons)] : [];
}

function describe(term) {
  const chips = [make("span", `chip ${term.group}`, data.groups[term.group])];
  if (term.status) {
    chips.push(make("span", term.status === "absent" ? "chip negated" : "chip", term.status));
  }
  const unnamed = term.group === "OPEN" ? "No concept chosen" : "No concept";
  const parts = [
    make("p", "hint", "“", make("bdi", "", term.text), "”"),
    make("h2", "", term.name || term.conceptId || term.type || unnamed),
    make("div", "chips", ...chips),
    definitions([
      ...(term.facts || []),
      ["Type", term.type],
      ["Concept", [term.conceptId, term.codingScheme].filter(Boolean).join(" · ")],
      ["CUI", term.cui !== term.conceptId && term.cui],
      ...(term.codes || []),
      ["Confidence", "confidence" in term && percent(term.confidence)],
    ]),
  ];
  if (term.why) {
    const heading = term.conceptId ? "Why this sense" : "Why no concept";
    const sentences = term.why.map((sentence) => make("p", "", sentence));
    parts.push(make("h3", "", heading), make("div", "why", ...sentences));
  }
  if (term.rivals) {
    const ranked = [...term.rivals].sort((a, b) => b.probability - a.probability);
    const rows = ranked.map((rival) => rivalRow(rival, term));
    parts.push(make("h3", "", "Candidates"), make("ul", "", ...rows));
  }
  if (term.status) {
    const sure = "statusConfidence" in term ? `, ${percent(term.statusConfidence)} sure` : "";
    const rows = [
      ["Status", term.status + sure],
      ["Flags", term.flags?.join(", ")],
      ["Cue", term.cue && `“${term.cue}”`],
      ["Section", term.section?.replaceAll("_", " ")],
    ];
    parts.push(make("h3", "", "Does the patient have it?"), definitions(rows));
  }
  return [...parts, ...overlapping(term)];
}
