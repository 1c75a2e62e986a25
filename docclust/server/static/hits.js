// One hit: its row in the list and, if it is a local document, its whole text.

import { $, ask, element, showProblem } from "./parts.js";

const WORD = /[\p{L}\p{M}\p{N}]+/gu;

let reading = null;

// `matches` is the set of words to show in bold.
function marked(text, matches) {
  const pieces = new DocumentFragment();
  let shown = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (!matches.has(word.normalize("NFC").toLowerCase())) continue;
    pieces.append(text.slice(shown, index), element("mark", {}, word));
    shown = index + word.length;
  }
  pieces.append(text.slice(shown));
  return pieces;
}

const linked = (content, url) => (/^https?:\/\//i.test(url) ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, content) : content);

async function read(hit, number, matches) {
  const own = (reading = {});
  $("reader-title").textContent = hit.title || hit.id;
  $("reader-address").replaceChildren(linked(hit.url || hit.id, hit.url));
  $("reader-text").replaceChildren();
  $("reader-cut").hidden = true;
  showProblem($("reader-error"), null);
  $("reader").showModal();
  try {
    const { text, cut } = await ask(`documents/${number}`);
    if (own !== reading) return;
    for (const line of text.split("\n")) if (line.trim()) $("reader-text").append(element("p", {}, marked(line, matches)));
    $("reader-cut").hidden = !cut;
    $("reader-text").querySelector("mark")?.scrollIntoView({ block: "nearest" });
  } catch (problem) {
    if (own === reading) showProblem($("reader-error"), problem);
  }
}

// `number` is that of a local document.
export function hitRow(hit, number, matches, tag) {
  const title = element("span", { className: "title" }, marked(hit.title || hit.url || hit.id, matches));
  const isLocal = number !== undefined;
  return element(
    "li",
    {},
    element("h3", {}, isLocal ? element("button", { type: "button", onclick: () => read(hit, number, matches) }, title) : linked(title, hit.url)),
    hit.title && element("p", { className: "address" }, hit.url || hit.id),
    element("p", { className: "snippet" }, marked(hit.snippet, matches)),
    tag,
  );
}
