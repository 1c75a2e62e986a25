// The search view: groups on the left, hits on the right.

import { hitRow } from "./hits.js";
import { $, ask, element, showNotices, showProblem, tinted } from "./parts.js";
import { number, say } from "./words.js";

const ALL = -1;
const TOPS = [100, 300, 1000]; // how many hits are asked for at first, and at each press for more

let server;
let state = { query: "" };

export const address = (query = state.query) => (query ? new URLSearchParams({ q: query }).toString() : "");

export function start(described) {
  server = described;
  $("search-form").onsubmit = (event) => {
    event.preventDefault();
    const query = $("query").value.trim();
    if (query === state.query) find(query, TOPS[0]);
    else location.hash = address(query);
  };
  $("more").onclick = () => find(state.query, TOPS.find((top) => top > state.top));
}

// The query on show is searched again only if `top` is given.
export async function find(query, top) {
  $("query").value = query;
  if (!query) $("query").focus();
  if (query === state.query && !top) return;
  const own = (state = { query, top: top ?? TOPS[0], busy: Boolean(query), answer: query ? state.answer : null, chosen: ALL });
  render();
  if (!query) return;
  try {
    own.answer = await ask(`search?${address()}&top=${own.top}`);
  } catch (problem) {
    Object.assign(own, { answer: null, problem });
  }
  own.busy = false;
  render();
}

function choose(position) {
  state.chosen = position;
  render();
  $("groups").querySelector("[aria-current=true]").focus({ preventScroll: true });
  if ($("found").getBoundingClientRect().top < 0) $("found").scrollIntoView();
}

function groupButton({ label, position, isTopic }, className, count) {
  const button = element(
    "button",
    { type: "button", className, onclick: () => choose(position) },
    element("span", { className: "dot" }),
    element("span", { className: "label" }, label),
    count && element("span", { className: "count" }, number(count)),
  );
  return isTopic ? tinted(button, position) : button;
}

function renderGroups({ clusters, unassigned, results, numbers, matches }) {
  const topics = clusters.map(({ labels, documents }, position) => ({ label: labels[0], documents, position, isTopic: true }));
  const groups = [{ label: say("all_results"), documents: [...results.keys()], position: ALL }, ...topics];
  if (topics.length && unassigned.length) groups.push({ label: say("other_results"), documents: unassigned, position: topics.length });
  const shown = groups.find((group) => group.position === state.chosen);
  const scrolled = $("groups").scrollTop;
  $("groups").replaceChildren(
    ...groups.map((group) => Object.assign(groupButton(group, "", group.documents.length), { ariaCurrent: group === shown })),
  );
  $("groups").scrollTop = scrolled;
  $("shown-group").textContent = shown.label;
  const topicOf = new Map(shown.position === ALL ? topics.flatMap((topic) => topic.documents.map((at) => [at, topic])) : []);
  const bold = new Set(matches);
  $("hits").replaceChildren(
    ...shown.documents.map((at) => hitRow(results[at], numbers?.[at], bold, topicOf.has(at) && groupButton(topicOf.get(at), "tag"))),
  );
}

function status({ query, top, busy, answer }) {
  if (busy) return say("searching");
  if (!answer) return "";
  if (!answer.results.length) return say("no_results", { query });
  const things = say(answer.results.length < top ? "n_results" : "n_best", { n: answer.results.length });
  return answer.clusters.length ? say("within", { things, groups: say("n_groups", { n: answer.clusters.length }) }) : things;
}

export function render() {
  const { query, top, busy, answer, problem } = state;
  $("search-intro").hidden = Boolean(query);
  $("search-scope").textContent = server.search === "local" ? say("scope_local", { n: server.documents }) : say("scope_web");
  $("search-status").textContent = status(state);
  $("more").hidden = busy || !answer || answer.results.length < top || top === TOPS.at(-1);
  showProblem($("search-error"), problem);
  showNotices($("search-notices"), answer?.notices ?? []);
  $("found").hidden = !answer?.results.length;
  $("found").ariaBusy = Boolean(busy);
  if (answer?.results.length) renderGroups(answer);
}
