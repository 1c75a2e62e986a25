// The report's content, its wording, and the making of elements. Users' text only ever becomes text nodes.

const report = JSON.parse(document.getElementById("content").textContent);
const locale = document.documentElement.lang;
const $ = (selector) => document.querySelector(selector);

const numberFormats = [0, 1, 2, 3].map(
  (places) => new Intl.NumberFormat(locale, { minimumFractionDigits: places, maximumFractionDigits: places }),
);
const number = (value, places = 0) => numberFormats[places].format(value);

function percent(share) {
  if (share > 0 && share < 0.0005) return `< ${number(0.1, 1)}%`;
  const isNearAnEnd = (share > 0 && share < 0.1) || (share > 0.99 && share < 1);
  return `${number(100 * share, isNearAnEnd ? 1 : 0)}%`;
}

function say(key, values = {}) {
  const entry = report.words[key];
  const text = Array.isArray(entry) ? entry[Number(values.n !== 1)] : entry;
  return text.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

/** `make("p.lead", ...children)`; children that are false, null or empty are left out. */
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function button(name, action, ...children) {
  const element = make(name, ...children);
  element.addEventListener("click", action);
  return element;
}

function bar(share) {
  const fill = make("i");
  fill.style.width = `${100 * share}%`;
  return make("span.bar", fill);
}

const figure = (name, value, note) => make("div", make("dt", name), make("dd", value), note && make("dd.gloss", note));

const PALETTE = [
  "#3b6fd4",
  "#e8833a",
  "#2a9d78",
  "#d6455d",
  "#8a63d2",
  "#1fa6c4",
  "#c9a11c",
  "#d862ae",
  "#6c9e2f",
  "#a56a45",
  "#4a4fb0",
  "#17777f",
  "#b23a86",
  "#7f8fd9",
  "#c4561f",
  "#55b88f",
  "#8d7a1e",
  "#e58790",
  "#5f86a6",
  "#74409c",
];
const clusterOf = new Map(report.clusters.map((cluster) => [cluster.id, cluster]));
report.clusters.forEach((cluster, place) => {
  cluster.colour = PALETTE[place] ?? `hsl(${(place * 137.5) % 360} 55% ${42 + (place % 3) * 8}%)`;
});

function tinted(element, cluster) {
  element.style.setProperty("--tint", cluster.colour);
  return element;
}

const badge = (cluster) => tinted(make("span.badge", String(cluster.id)), cluster);

const SPACE = 32;
const DROPPED = 1;
const foldedCodes = new Uint16Array(65536);

function foldCode(code) {
  const character = String.fromCharCode(code);
  if (/[\p{M}\p{Cf}\x7f]/u.test(character)) return DROPPED;
  if (!/[\p{L}\p{N}\p{Cs}]/u.test(character)) return SPACE;
  const letters = character.toLowerCase().replace(/[đð]/, "d").normalize("NFD").replace(/\p{M}/gu, "");
  return letters.length === 1 ? letters.charCodeAt(0) : code;
}

/** Lower case, without accents or punctuation, and with one space before each word. */
function fold(text) {
  const codes = [SPACE];
  let last = SPACE;
  for (let at = 0; at < Math.min(text.length, 5000); at++) {
    const code = (foldedCodes[text.charCodeAt(at)] ||= foldCode(text.charCodeAt(at)));
    if (code !== DROPPED && (code !== SPACE || last !== SPACE)) codes.push((last = code));
  }
  return String.fromCharCode.apply(null, codes);
}
