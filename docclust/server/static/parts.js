// What both views are made with. Text only ever enters the page as text nodes.

import { say, sayMessage } from "./words.js";

// The report's colours, so that its first ten topics look the same here.
const TINTS = ["#3b6fd4", "#e8833a", "#2a9d78", "#d6455d", "#8a63d2", "#1fa6c4", "#c9a11c", "#d862ae", "#6c9e2f", "#a56a45"];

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
