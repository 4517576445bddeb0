"use strict";
const form = document.getElementById("_filter");
const [search, status, tally] = form.elements;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const folds = all("details");
const boxes = all(".formula, .setting, .remark, .wide");
// An entry holds a claim with its links and its repair, and each of them counts, as in the summary.
const entries = all(".chapter > .claim").map((element) => {
  const parts = [element, ...all("[data-status]", element)];
  const text = [element.textContent, ...parts.map((part) => part.dataset.text)].join(" ");
  return { element, claims: parts.map((part) => part.dataset.status.split(" ")), text: folded(text) };
});
const count = (claims) => claims.filter(([own]) => own !== "given").length;
const total = count(entries.flatMap(({ claims }) => claims));

// NFKC turns a bold or italic mathematical letter into the plain one that people type.
function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

function filter() {
  const words = folded(search.value).split(/\s+/);
  const wanted = status.value.split(" ");
  let found = 0;
  for (const { element, claims, text } of entries) {
    const chosen = claims.filter((marks) => !status.value || marks.some((mark) => wanted.includes(mark)));
    element.hidden = !(chosen.length && words.every((word) => text.includes(word)));
    found += element.hidden ? 0 : count(chosen);
  }
  for (const chapter of all(".chapter")) {
    chapter.hidden = !chapter.querySelector(":scope > .claim:not([hidden])");
  }
  tally.value = `${found.toLocaleString("en")} of ${total.toLocaleString("en")} ${form.dataset.noun}`;
  markCuts();
}

// All are measured before any is changed, so that the page is laid out once.
function markCuts() {
  const cut = boxes.map((box) => box.scrollWidth > box.offsetWidth + 1);
  const fresh = boxes.filter((box, k) => cut[k] && !box.classList.contains("cut"));
  boxes.forEach((box, k) => box.classList.toggle("cut", cut[k]));
  // A graph's conclusions are on its right.
  for (const box of fresh.filter((box) => box.closest(".graph"))) box.scrollLeft = box.scrollWidth;
}

// A link must reach its claim even when the filter hides it, and its node even in a closed graph.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.closest("[hidden]")) {
    form.reset();
    filter();
  }
  if (target?.matches(".node")) {
    target.closest("details").open = true;
    markCuts();
    trace(target.closest("svg"), target);
    target.scrollIntoView({ block: "center", inline: "center" });
  } else {
    target?.scrollIntoView();
  }
}

function trace(graph, node) {
  const key = node?.getAttribute("href").slice(1);
  for (const edge of all(".edge", graph)) {
    edge.classList.toggle("traced", edge.dataset.ends.split(" ").includes(key));
  }
}

// The browser would restore a place before the filter has changed the page, so each entry of the history has both.
let pending;
function remember() {
  clearTimeout(pending);
  const open = folds.map((fold) => fold.open);
  history.replaceState({ words: search.value, status: status.value, open, top: scrollY }, "");
}

function rememberSoon() {
  clearTimeout(pending);
  pending = setTimeout(remember, 150);
}

function arrive(view = history.state) {
  if (!view) return reveal();
  search.value = view.words;
  status.value = view.status;
  folds.forEach((fold, k) => (fold.open = view.open[k]));
  filter();
  scrollTo(0, view.top);
}

history.scrollRestoration = "manual";
form.hidden = false;
for (const type of ["input", "change"]) {
  form.addEventListener(type, (event) => {
    // A text box also reports a change when a click takes the focus from it.
    if (type === "change" && event.target === search) return;
    filter();
    form.parentElement.scrollIntoView();
    rememberSoon();
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", (event) => {
  const box = event.target;
  if (box.matches(".cut") && event.offsetX >= box.clientWidth) {
    box.scrollBy({ left: box.matches(".ended") ? -box.scrollWidth : 0.8 * box.clientWidth, behavior: "smooth" });
  }
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  remember();
  if (link.getAttribute("href") === location.hash) {
    event.preventDefault();
    reveal();
  }
});
addEventListener("popstate", () => {
  const view = history.state;
  arrive(view);
  // After a link, the browser still makes its own jump.
  if (!view) requestAnimationFrame(reveal);
  rememberSoon();
});
addEventListener("beforeunload", remember);
addEventListener("resize", markCuts);
addEventListener("toggle", markCuts, true);
addEventListener(
  "scroll",
  ({ target: box }) => {
    if (box === document) rememberSoon();
    else box.classList.toggle("ended", box.scrollLeft + box.clientWidth >= box.scrollWidth - 2);
  },
  true,
);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  }
});
for (const graph of all(".graph svg")) {
  for (const type of ["mouseover", "focusin"]) {
    graph.addEventListener(type, (event) => trace(graph, event.target.closest(".node")));
  }
}
const first = history.state;
filter();
arrive(first);
// The formulas' font changes every height.
document.fonts.ready.then(() => {
  markCuts();
  arrive(first);
});
