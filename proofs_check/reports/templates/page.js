"use strict";
const form = document.getElementById("_filter");
const [search, status, tally] = form.elements;
const claims = [...document.querySelectorAll(".chapter > .claim")].map((element) => {
  const parts = [element, ...element.querySelectorAll("[data-status]")];
  const text = [element.textContent, ...parts.map((part) => part.dataset.text)].join(" ");
  return { element, statuses: parts.flatMap((part) => part.dataset.status.split(" ")), text: folded(text) };
});

// NFKC turns a bold or italic mathematical letter into the plain one that people type.
function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

function filter() {
  const words = folded(search.value).split(/\s+/);
  const wanted = status.value.split(" ");
  for (const { element, statuses, text } of claims) {
    const chosen = !status.value || statuses.some((found) => wanted.includes(found));
    element.hidden = !(chosen && words.every((word) => text.includes(word)));
  }
  for (const chapter of document.querySelectorAll(".chapter")) {
    chapter.hidden = !chapter.querySelector(":scope > .claim:not([hidden])");
  }
  tally.value = `${claims.filter(({ element }) => !element.hidden).length} of ${claims.length} shown`;
}

// A link must reach its claim even when the filter hides it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.closest("[hidden]")) {
    form.reset();
    filter();
    target.scrollIntoView();
  }
}

function trace(event) {
  const node = event.target.closest(".node");
  const key = node?.getAttribute("href").slice(1);
  for (const edge of event.currentTarget.querySelectorAll(".edge")) {
    edge.classList.toggle("traced", edge.dataset.ends.split(" ").includes(key));
  }
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("change", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
for (const graph of document.querySelectorAll(".graph svg")) {
  graph.addEventListener("mouseover", trace);
  graph.addEventListener("focusin", trace);
}
filter();
