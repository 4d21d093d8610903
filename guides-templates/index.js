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
 * @property {string[] | null} agents
 *
 * @typedef {{parts: number, packed: string}} Postings
 * @typedef {{card: Card, sure: boolean}} Hit
 *
 * @typedef {object} Search See src/rules/overlap/portable.rs.
 * @property {Record<string, number>} tuning
 * @property {string} traditional
 * @property {Record<string, [number, number, number | null][]>} topics
 * @property {Record<string, number | null>} plain
 * @property {Record<string, number[]>} everyday
 * @property {string[]} fillers
 * @property {number} librarySize
 * @property {number[]} cards
 * @property {Postings} counts
 * @property {Postings} jobs
 */

/** @type {{categories: {id: string, title: string, emoji: string}[], labels: Record<string, string>, search: Search}} */
const setup = JSON.parse("SETUP");
const { labels, search } = setup;
const { tuning } = search;

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
const find = (selector, within = document) => /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {Card[]} */
const cards = JSON.parse(find("#data").textContent ?? "[]");

// Words, as in src/text/words.rs.

const simpler = new Map((search.traditional.match(/../gu) ?? []).map((pair) => [pair[0], pair.slice(1)]));
const SPACED_WORD_OR_CHARACTER = /((?:(?![\u2E80-\u{10FFFF}])[\p{Alphabetic}\p{N}])+)|./gsu;

/** @type {(word: string) => string} */
function stem(word) {
  if (!/^\w{4,}$/.test(word) || word === "news" || word === "marketing") return word;
  if (/..ie[sd]$/.test(word)) return `${word.slice(0, -3)}y`;
  const singular = /(ss|us|sis)$/.test(word) ? word : word.replace(/s$/, "");
  const root = /^(.{5,})(ing|ed)$/.exec(singular)?.[1];
  if (root) return root.replace(/([^lsf])\1$/, "$1");
  return /(.{5}|x)e$/.test(singular) ? singular.slice(0, -1) : singular;
}

/** @type {(text: string) => string} */
function fold(text) {
  const folded = text.replace(SPACED_WORD_OR_CHARACTER, (character, word) => {
    if (word) return `<${stem(word.toLowerCase())}>`;
    if (" -_./'’*`&+".includes(character)) return "";
    return /[\p{Alphabetic}\p{N}]/u.test(character) ? (simpler.get(character) ?? character) : "|";
  });
  return folded.replace(/\|+/g, "|").replace(/^\||\|$/g, "");
}

/** Its words, and each two neighbouring characters of unspaced scripts. @type {(folded: string) => string[]} */
function terms(folded) {
  const found = folded.matchAll(/<([^>]*)>|(?=([^<|]{2}))./gu);
  return [...found].map((match) => match[1] ?? match[2]).filter((term) => !/^\d*$/.test(term));
}

/** FNV-1a. @type {(word: string) => number} */
function keyOf(word) {
  const bytes = new TextEncoder().encode(word);
  return bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
}

/**
 * Finds phrases in folded text, the leftmost and then the longest.
 * @template T
 * @param {Record<string, T>} table
 * @returns {(folded: string) => {meanings: T[], rest: string}}
 */
function vocabulary(table) {
  const phrases = new Map(Object.entries(table));
  const longest = [...phrases.keys()].reduce((most, phrase) => Math.max(most, phrase.length), 0);
  return (folded) => {
    const meanings = [];
    let rest = "";
    let at = 0;
    while (at < folded.length) {
      let end = Math.min(at + longest, folded.length);
      while (end > at && !phrases.has(folded.slice(at, end))) end -= 1;
      if (end > at) meanings.push(table[folded.slice(at, end)]);
      rest += end > at ? "|" : folded[at];
      at = Math.max(end, at + 1);
    }
    return { meanings, rest };
  };
}

// Requests and ranking, as in src/rules/overlap/everyday.rs and search.rs.

const topicsIn = vocabulary(search.topics);
const plainIn = vocabulary(search.plain);
const everydayIn = vocabulary(search.everyday);
const fillersIn = vocabulary(Object.fromEntries(search.fillers.map((filler) => [filler, null])));

/** @type {(word: string) => string[]} */
function respellings(word) {
  const all = [];
  for (let at = 1; at < word.length - 1; at += 1) {
    const [letter, next] = word.slice(at);
    const middles = [next + letter, letter === next ? letter : letter + letter + next];
    if ("aeiou".includes(letter)) middles.push(...["a", "e", "i", "o", "u"].map((vowel) => vowel + next));
    all.push(...middles.map((middle) => word.slice(0, at) + middle + word.slice(at + 2)));
  }
  return all;
}

/** The jobs and services that a request names or hints at. @type {(request: string) => Map<number, number>} */
function topicsOf(request) {
  const topics = new Map();
  /** @type {(key: number, strength: number) => void} */
  const add = (key, strength) => void topics.set(key, Math.min(1, (topics.get(key) ?? 0) + strength));
  /** @type {(text: string) => Search["topics"][string]} */
  const mentions = (text) => topicsIn(fold(text)).meanings.flat();
  for (const [concept, strength, job] of mentions(request)) {
    add(concept, strength);
    if (job !== null) add(job, strength);
  }
  for (const job of everydayIn(fold(request)).meanings.flat()) add(job, tuning.guess);
  for (const word of request.split(/[^a-zA-Z]/)) {
    if (word.length < tuning.shortestMended || word.length > tuning.longestMended || mentions(word).length > 0) continue;
    const meant = respellings(word).map((spelling) => mentions(spelling).at(-1)).find(Boolean);
    if (meant) add(meant[0], tuning.guess * meant[1]);
  }
  return topics;
}

/** @type {(postings: Postings) => (key: number) => {users: number, weights: [number, number][]}} */
function unpack({ parts, packed }) {
  const bytes = atob(packed);
  let at = 0;
  const next = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes.charCodeAt(at++);
      number += (byte & 127) * scale;
      if (!(byte & 128)) return number;
    }
  };
  const starts = new Map();
  for (let key = 0; at < bytes.length; ) {
    key += next();
    starts.set(key, at);
    next();
    for (let left = 2 * next(); left > 0; left -= 1) next();
  }
  return (key) => {
    if (!starts.has(key)) return { users: 0, weights: [] };
    at = starts.get(key);
    const users = next();
    let skill = 0;
    return { users, weights: Array.from({ length: next() }, () => [(skill += next()), next() / parts]) };
  };
}

const countsOf = unpack(search.counts);
const jobsOf = unpack(search.jobs);

/** The best first, each card once. @type {(request: string) => Hit[]} */
function rank(request) {
  const topics = topicsOf(request);
  const plain = plainIn(fillersIn(fold(request)).rest);
  const wanted = new Map([...topics].map(([key, strength]) => [key, tuning.topic * strength]));
  for (const action of plain.meanings) if (action !== null) wanted.set(action, tuning.action);
  for (const term of terms(plain.rest)) wanted.set(keyOf(term), 1);

  const skills = search.cards.map((at) => ({ card: cards[at], evidence: 0, stated: 0 }));
  let length = 0;
  for (const [key, weight] of wanted) {
    const { users, weights } = countsOf(key);
    const worth = weight * Math.log(search.librarySize / (users + 2));
    length = Math.hypot(length, worth);
    for (const [at, count] of weights) {
      skills[at].evidence += (worth * count) / (count + tuning.saturation);
      if (count >= tuning.description) skills[at].stated += 1;
    }
  }
  for (const [key, strength] of topics) {
    for (const [at, weight] of jobsOf(key).weights) skills[at].evidence += tuning.mainJob * strength * weight;
  }
  const found = skills.filter((skill) => skill.evidence > 0);
  found.sort((a, b) => b.evidence - a.evidence);
  const hits = new Map();
  for (const { card, evidence, stated } of found) {
    if (!hits.has(card)) hits.set(card, { card, sure: evidence / length >= tuning.sure || stated === wanted.size });
  }
  return [...hits.values()];
}

// The page.

/** How many cards a section starts with when it is one of many, and how many each "Show more" adds. */
const FEW = 6;
const PAGE = 60;
const LONGEST_REQUEST = 1000;

const input = /** @type {HTMLInputElement} */ (find("#search"));
const template = /** @type {HTMLTemplateElement} */ (find("#card")).content;
// Release 0.1.0's template has places for overlaps and faults, and one button for more.
for (const within of [document, template]) {
  const unused = ".overlaps, .problems, [data-show=overlaps], [data-show=problems], #more";
  for (const node of within.querySelectorAll(unused)) node.remove();
}
const filters = [...document.querySelectorAll("nav button")].map((button) => /** @type {HTMLElement} */ (button));
let chosen = filters.at(0);

const texts = cards.map((card) => {
  const operations = card.operations.flatMap((operation) => [operation.name, ...operation.examples]);
  return [card.name, card.title, card.summary, card.text, ...card.abilities, ...operations].join("\n").toLowerCase();
});

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** @type {(lines: string[]) => HTMLElement} */
const list = (lines) => element("ul", "", ...lines.map((line) => element("li", "", line)));

/** @type {(hit: Hit) => HTMLElement} */
function render({ card, sure }) {
  const node = find("details", document.importNode(template, true));
  node.dataset.name = card.name;
  const head = find("summary", node);
  const title = find("h2, h3", head);
  title.textContent = card.title;
  if (!sure) title.after(element("span", "badge weak", labels.weak));
  find(".summary", node).textContent = card.summary;
  const example = card.operations.flatMap((operation) => operation.examples).at(0);
  if (example) head.append(element("span", "example", `“${example}”`));
  if (card.agents?.length) {
    head.append(element("span", "agents", labels.agents, ...card.agents.map((agent) => element("span", "agent", agent))));
  }
  find(".name span", node).textContent = card.name;
  find(".name a", node).setAttribute("href", `./${card.link}`);
  find(".name a", node).hidden = !card.link;
  find(".text", node).textContent = card.text;
  find(".text", node).hidden = !card.text;
  if (card.abilities.length > 0) find(".operations", node).append(list(card.abilities));
  for (const { name, examples } of card.operations) {
    find(".operations", node).append(element("h4", "", name), list(examples.map((said) => `“${said}”`)));
  }
  find("section.tips", node).append(list(card.tips));
  find("section.tips", node).hidden = card.tips.length === 0;
  return node;
}

/** @type {(className: string, heading: HTMLElement[], hits: Hit[], first: number) => HTMLElement[]} */
function section(className, heading, hits, first) {
  if (hits.length === 0) return [];
  const grid = element("div", "cards");
  const more = element("button", "more");
  /** @type {(count: number) => void} */
  const show = (count) => {
    grid.append(...hits.slice(grid.children.length, grid.children.length + count).map(render));
    more.textContent = `${labels.more} (${hits.length - grid.children.length})`;
    more.hidden = grid.children.length === hits.length;
  };
  more.addEventListener("click", () => show(PAGE));
  show(first);
  return [element("section", className, ...heading, grid, more)];
}

/** @type {(card: Card) => boolean} */
function passesFilter(card) {
  switch (chosen?.dataset.show) {
    case "category": return card.category === chosen.dataset.category;
    case "internal": return card.category === null;
    default: return card.category !== null;
  }
}

/** @type {(request: string) => Hit[]} */
function matches(request) {
  const ranked = rank(request).filter((hit) => passesFilter(hit.card));
  const hits = ranked.filter((hit, at) => hit.sure || at < FEW);
  // Ranking knows neither half a word nor what a person wrote in a guide.
  const typed = request.toLowerCase().split(/\s+/);
  const known = new Set(hits.map((hit) => hit.card));
  const literal = cards.filter((card, at) => passesFilter(card) && !known.has(card) && typed.every((word) => texts[at].includes(word)));
  return [...hits, ...literal.map((card) => ({ card, sure: false }))];
}

/** @type {(hits: Hit[]) => HTMLElement[]} */
function byCategory(hits) {
  const groups = [...setup.categories, { id: null, title: labels.internal, emoji: "" }];
  const members = groups.map(({ id }) => hits.filter((hit) => hit.card.category === id));
  const first = members.filter((some) => some.length > 0).length > 1 ? FEW : PAGE;
  return groups.flatMap(({ title, emoji }, at) => section("group", [element("h2", "", `${emoji} ${title}`.trim())], members[at], first));
}

function update() {
  const request = input.value.trim().slice(0, LONGEST_REQUEST);
  const hits = request ? matches(request) : cards.filter(passesFilter).map((card) => ({ card, sure: true }));
  const usable = hits.filter((hit) => hit.card.agents?.length !== 0);
  const unusable = hits.filter((hit) => hit.card.agents?.length === 0);
  find("main").replaceChildren(
    ...(request ? section("group", [], usable, 2 * FEW) : byCategory(usable)),
    ...section("group unusable", [element("h2", "", labels.unusable), element("p", "note", labels.advice)], unusable, FEW),
    ...(request && hits.length === 0 ? [element("p", "note", labels.nothing)] : []),
  );
  find("#count span").textContent = String(hits.length);
  for (const filter of filters) filter.setAttribute("aria-pressed", String(filter === chosen));
}

/** `index.html#q=weather` links to a search. */
function followLink() {
  input.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  update();
}

for (const filter of filters) {
  filter.addEventListener("click", () => { chosen = filter; update(); });
}
input.addEventListener("input", update);
addEventListener("hashchange", followLink);
followLink();
