// The search view: groups on the left, hits on the right.

import { hitRow } from "./hits.js";
import { $, ask, element, showNotices, showProblem, tinted } from "./parts.js";
import { number, say } from "./words.js";

const ALL = -1;

let server;
let state = { query: "" };

export const address = (query = state.query) => (query ? new URLSearchParams({ q: query }).toString() : "");

export function start(described) {
  server = described;
  $("search-form").onsubmit = (event) => {
    event.preventDefault();
    const query = $("query").value.trim();
    if (query === state.query) find(query, true);
    else location.hash = address(query);
  };
}

export async function find(query, again = false) {
  $("query").value = query;
  if (!query) $("query").focus();
  if (query === state.query && !again) return;
  const own = (state = { query, busy: Boolean(query), answer: query ? state.answer : null, chosen: ALL });
  render();
  if (!query) return;
  try {
    own.answer = await ask(`search?${address()}`);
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

function renderGroups({ query, clusters, unassigned, results, numbers }) {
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
  $("hits").replaceChildren(
    ...shown.documents.map((at) => hitRow(results[at], numbers?.[at], query, topicOf.has(at) && groupButton(topicOf.get(at), "tag"))),
  );
}

function status({ query, busy, answer }) {
  if (busy) return say("searching");
  if (!answer) return "";
  if (!answer.results.length) return say("no_results", { query });
  const things = say("n_results", { n: answer.results.length });
  return answer.clusters.length ? say("within", { things, groups: say("n_groups", { n: answer.clusters.length }) }) : things;
}

export function render() {
  const { query, busy, answer, problem } = state;
  $("search-intro").hidden = Boolean(query);
  $("search-scope").textContent = server.search === "local" ? say("scope_local", { n: server.documents }) : say("scope_web");
  $("search-status").textContent = status(state);
  showProblem($("search-error"), problem);
  showNotices($("search-notices"), answer?.notices ?? []);
  $("found").hidden = !answer?.results.length;
  $("found").ariaBusy = Boolean(busy);
  if (answer?.results.length) renderGroups(answer);
}
