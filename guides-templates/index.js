// Fills the page from its data. A skill's words only ever become text nodes, never markup.
"use strict";

/**
 * @typedef {object} Card
 * @property {string} name
 * @property {string} title
 * @property {string} summary
 * @property {string | null} category
 * @property {string} link
 * @property {{name: string, examples: string[]}[]} operations
  * @property {string[]} abilities
 * @property {string[]} tips
 * @property {string} text
 * @property {{name: string, high: boolean, shared: string}[]} overlaps
 * @property {{error: boolean, summary: string}[]} problems
 */

const PAGE = 60;
/** With this few results, each is shown open. */
const FEW = 6;

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {Card[]} */
const cards = JSON.parse(find("#data").textContent ?? "[]");
const search = /** @type {HTMLInputElement} */ (find("#search"));
const filters = [...document.querySelectorAll("nav button")].map((button) => /** @type {HTMLElement} */ (button));
const words = cards.map((card) => {
  const operations = card.operations.flatMap((operation) => [operation.name, ...operation.examples]);
  return [card.name, card.title, card.summary, card.text, ...card.abilities, ...operations].join("\n").toLowerCase();
});
let chosen = filters[0];
let shown = PAGE;

/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** @type {(lines: string[]) => HTMLElement} */
const list = (lines) => element("ul", ...lines.map((line) => element("li", line)));

/** @type {(card: Card, open: boolean) => HTMLElement} */
function render(card, open) {
  const node = find("details", document.importNode(/** @type {HTMLTemplateElement} */ (find("#card")).content, true));
  node.toggleAttribute("open", open);
  find("h2", node).textContent = card.title;
  find(".summary", node).textContent = card.summary;
  find(".name span", node).textContent = card.name;
  find(".name a", node).setAttribute("href", `./${card.link}`);
  find(".name a", node).hidden = !card.link;
  find(".text", node).textContent = card.text;
  find(".text", node).hidden = !card.text;
    if (card.abilities.length > 0) find(".operations", node).append(list(card.abilities));
  for (const { name, examples } of card.operations) {
    find(".operations", node).append(element("h3", name), list(examples.map((example) => `“${example}”`)));
  }
  const sections = {
    tips: card.tips,
    overlaps: card.overlaps.map(({ name, high, shared }) => `${high ? "🔴" : "🟡"} ${name} (${shared})`),
    problems: card.problems.map(({ error, summary }) => `${error ? "⛔" : "⚠️"} ${summary}`),
  };
  for (const [name, lines] of Object.entries(sections)) {
    find(`section.${name}`, node).append(list(lines));
    find(`section.${name}`, node).hidden = lines.length === 0;
  }
  find(".badge.overlaps", node).hidden = !card.overlaps.some((overlap) => overlap.high);
  find(".badge.problems", node).hidden = !card.problems.some((problem) => problem.error);
  return node;
}

/** @type {(card: Card) => boolean} */
function passesFilter(card) {
  switch (chosen.dataset.show) {
    case "category": return card.category === chosen.dataset.category;
    case "internal": return card.category === null;
    case "overlaps": return card.overlaps.length > 0;
    case "problems": return card.problems.length > 0;
    default: return card.category !== null;
  }
}

function update() {
  const wanted = search.value.toLowerCase().split(/\s+/);
  const found = cards.filter((card, at) => passesFilter(card) && wanted.every((word) => words[at].includes(word)));
  find("main").replaceChildren(...found.slice(0, shown).map((card) => render(card, found.length <= FEW)));
  find("#count span").textContent = String(found.length);
  find("#more").hidden = found.length <= shown;
  for (const filter of filters) filter.setAttribute("aria-pressed", String(filter === chosen));
}

for (const filter of filters) {
  filter.addEventListener("click", () => { chosen = filter; shown = PAGE; update(); });
}
search.addEventListener("input", () => { shown = PAGE; update(); });
find("#more").addEventListener("click", () => { shown += PAGE; update(); });
// `index.html#q=weather` links to a search.
search.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
update();
