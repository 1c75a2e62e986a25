// What both views are made with. Text only ever enters the page as text nodes.

import { say, sayMessage } from "./words.js";

const TINTS = ["#3b74d9", "#e8833a", "#2ba07a", "#d1495b", "#8d67cf", "#c9a227", "#2aa3c4", "#d769a9", "#7a9a2e", "#9c6b4f"];

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function tinted(made, position) {
  made.style.setProperty("--tint", TINTS[position % TINTS.length]);
  return made;
}

// Worded when shown, so that it follows a change of language.
export class Problem extends Error {
  constructor(words, status = 0) {
    super();
    Object.assign(this, { words, status });
  }
}

export const refusal = (message, status) => new Problem(() => sayMessage(message, true), status);
export const silence = () => new Problem(() => say("no_answer"));

export function showProblem(place, problem) {
  place.hidden = !problem;
  place.textContent = problem ? (problem.words?.() ?? say("failed", { message: problem.message })) : "";
}

export function showNotices(place, notices) {
  place.replaceChildren(...notices.map((notice) => element("p", { className: "notice" }, sayMessage(notice))));
}

export async function ask(path, options = {}) {
  let response, answer;
  try {
    response = await fetch(`api/${path}`, options);
    answer = response.status === 204 ? null : await response.json();
  } catch {
    throw silence();
  }
  if (!response.ok) throw refusal(answer.message, response.status);
  return answer;
}
