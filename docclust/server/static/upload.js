// The upload view: files, choices, progress and topics.

import { chosen, dropped, namedApart, send, suffixOf } from "./files.js";
import { $, Problem, ask, element, refusal, showNotices, showProblem, tinted } from "./parts.js";
import { language, number, say, sayMessage, sayStage, size } from "./words.js";

const POLL_MILLISECONDS = 100;
const LINE_SUFFIXES = [".txt", ".text", ".md", ".markdown"];

let server;
let current = null; // the upload on show. A step that outlives its upload changes only that upload's own object.
let startProblem = null;

// Kept for this tab alone, so that reloading it does not cost a second upload.
function kept(value) {
  try {
    if (value !== undefined) sessionStorage.upload = JSON.stringify(value);
    return JSON.parse(sessionStorage.upload ?? "null");
  } catch {
    return null; // storage is blocked
  }
}

export function start(described) {
  server = described;
  for (const kind of ["files", "folder"]) {
    $(`choose-${kind}`).onclick = () => $(kind).click();
    $(kind).onchange = () => {
      take(chosen($(kind).files));
      $(kind).value = "";
    };
  }
  document.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = (event) => event.relatedTarget || document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    if (server.search) location.hash = "upload";
    dropped(event.dataTransfer).then(take, () => refuse(() => say("cannot_open")));
  };
  $("sheet").onchange = () => attempt(current, (upload) => openTable(upload, $("sheet").value));
  $("choices").onsubmit = (event) => {
    event.preventDefault();
    attempt(current, run);
  };
  $("close").onclick = () => close();
  if (kept()) attempt((current = { facts: kept(), stop: new AbortController() }), resume);
}

function refuse(words) {
  if (current) current.problem = new Problem(words);
  else startProblem = new Problem(words);
  render();
}

function close(problem = null) {
  current?.stop.abort();
  if (current?.facts.id && problem?.status !== 404) ask(`jobs/${current.facts.id}`, { method: "DELETE" }).catch(() => {}); // it expires anyway
  current = null;
  startProblem = problem;
  kept(null);
  render();
}

async function attempt(upload, step) {
  upload.problem = null;
  try {
    await step(upload);
  } catch (problem) {
    upload.problem = problem;
    if (upload === current && (problem.status === 404 || !upload.facts.until)) close(problem);
  }
  upload.activity = null;
  render();
  if (upload === current && (upload.problem || upload.job?.result)) reveal();
}

// On a phone the outcome is below the choices.
const reveal = () => $("outcome").getBoundingClientRect().top > innerHeight / 2 && $("outcome").scrollIntoView();

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

function report(upload, activity) {
  upload.activity = activity;
  if (upload === current) renderActivity();
}

function take(given) {
  const offered = given.filter(({ name }) => !/(^|\/)\./.test(name)); // hidden files would not be read, so are not sent
  const files = namedApart(offered.filter(({ name }) => server.suffixes.includes(suffixOf(name))));
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  const limits = server.limits;
  if (!files.length) return refuse(() => say("no_readable"));
  if (files.length > limits.files) return refuse(() => say("too_many", { n: limits.files }));
  if (bytes > limits.upload_bytes) return refuse(() => say("too_large", { size: size(bytes), limit: size(limits.upload_bytes) }));
  close();
  const tops = new Set(files.map(({ name }) => name.split("/")[0]));
  const facts = {
    name: tops.size === 1 ? [...tops][0] : null,
    files: files.length,
    passedOver: offered.length - files.length,
    bytes,
    hasLines: files.some(({ name }) => LINE_SUFFIXES.includes(suffixOf(name))),
  };
  $("choices").reset();
  $("lines").checked = facts.hasLines && files.length === 1; // one document cannot be sorted
  attempt((current = { facts, stop: new AbortController() }), async (upload) => {
    const tell = (sent) =>
      report(upload, () => [say("uploading"), sent / bytes, say("uploaded", { done: size(sent), total: size(bytes) })]);
    tell(0);
    render();
    const job = await ask("jobs", { method: "POST" });
    facts.id = job.id;
    await send(job.id, files, upload.stop.signal, tell);
    facts.until = Date.now() + 1000 * (await ask(`jobs/${job.id}`)).seconds_left;
    if (upload === current) kept(facts);
    await openTable(upload);
  });
}

async function resume(upload) {
  const choices = upload.facts.choices;
  $("k").value = choices?.k ?? "";
  $("text-language").value = choices?.language ?? "auto";
  $("lines").checked = choices?.lines ?? (upload.facts.hasLines && upload.facts.files === 1);
  await openTable(upload, choices?.sheet, choices?.text_fields);
  await follow(upload, await ask(`jobs/${upload.facts.id}`));
}

async function openTable(upload, sheet, ticked) {
  report(upload, () => [say("looking")]);
  render();
  let table;
  try {
    table = await ask(`jobs/${upload.facts.id}/table?${new URLSearchParams(sheet ? { sheet } : {})}`);
  } catch (problem) {
    if (upload === current && upload.table) $("sheet").value = upload.table.sheet;
    throw problem;
  }
  upload.table = table;
  if (upload !== current || !table) return;
  $("sheet").replaceChildren(...table.sheets.map((name) => new Option(name, name, false, name === table.sheet)));
  const column = ({ name, example }) =>
    element(
      "label",
      { className: "tick" },
      element("input", { type: "checkbox", value: name, checked: (ticked?.length ? ticked : table.text_fields).includes(name) }),
      element("span", {}, name, element("span", { className: "fine" }, example)),
    );
  $("columns").replaceChildren(...table.columns.map(column));
}

function choicesOf({ table, facts }) {
  const ticked = table ? [...$("columns").querySelectorAll(":checked")].map((box) => box.value) : [];
  if (table && !ticked.length && facts.files === 1) throw new Problem(() => say("no_columns"));
  // Among other files, tables may differ: each finds its own columns unless the suggestion was changed.
  const isSuggested = table && facts.files > 1 && `${ticked.toSorted()}` === `${table.text_fields.toSorted()}`;
  return {
    k: $("k").value ? $("k").valueAsNumber : null,
    sheet: table?.sheets.length > 1 ? table.sheet : null,
    text_fields: isSuggested ? [] : ticked,
    lines: $("lines").checked,
    language: $("text-language").value,
    report_language: language,
  };
}

async function run(upload) {
  upload.facts.choices = choicesOf(upload);
  kept(upload.facts);
  report(upload, () => [say("starting")]);
  render();
  reveal();
  await follow(upload, await ask(`jobs/${upload.facts.id}/run`, { method: "POST", body: JSON.stringify(upload.facts.choices) }));
}

async function follow(upload, job) {
  for (let polls = 0; (upload.job = job).state === "queued" || job.state === "running"; polls++) {
    const { progress } = job;
    const stage = job.state === "queued" && polls ? "queued" : "starting";
    report(upload, () => (progress ? [sayStage(progress.stage), progress.done / progress.total, progress.compiling ? say("compiling") : ""] : [say(stage)]));
    await pause();
    if (upload !== current) return;
    job = await ask(`jobs/${job.id}`);
  }
  if (job.error) throw refusal(job.error);
  if (job.writing) followWriting(upload, job);
}

// The topics are on show meanwhile. Writing may still add a notice, or fail.
async function followWriting(upload, first) {
  let job = first;
  try {
    while (job.writing && upload === current) {
      await pause();
      job = await ask(`jobs/${job.id}`);
      if (upload.job !== first || job.state !== "done") return; // it is being run again
    }
    upload.job = job;
    if (job.error) throw refusal(job.error);
  } catch (problem) {
    upload.problem = problem;
  }
  render();
}

function renderActivity() {
  const [stage, share, detail = ""] = current.activity();
  if ($("stage").textContent !== `${stage}…`) $("stage").textContent = `${stage}…`;
  $("stage-detail").textContent = detail;
  if (Number.isFinite(share) && share > 0) $("progress").value = share;
  else $("progress").removeAttribute("value");
}

function topicCard({ label, size, terms, examples }, position, clusters) {
  const bar = element("div", { className: "bar" });
  bar.style.setProperty("--share", `${(100 * size) / clusters[0].size}%`);
  const list = (className, texts) => element("ul", { className }, ...texts.map((text) => element("li", { title: text }, text)));
  const heading = element("h3", {}, element("span", { className: "label" }, label), element("span", { className: "count" }, number(size)));
  const card = element("li", { className: "card" }, heading, bar, list("terms", terms.slice(0, 8)), list("examples fine", examples.slice(0, 3)));
  return tinted(card, position);
}

function renderResult({ id, result, writing }, name) {
  const { documents, clusters, unassigned, unreadable, problems, notices } = result;
  $("headline").textContent = say("within", { things: say("n_documents", { n: documents }), groups: say("n_topics", { n: clusters.length }) });
  $("leftovers").textContent = unassigned ? say("n_unassigned", { n: unassigned }) : "";
  const stem = name?.replace(/\.[^.]*$/, "") || "docclust";
  $("open-report").href = $("save-report").href = `api/jobs/${id}/report.html`;
  $("save-workbook").href = `api/jobs/${id}/clusters.xlsx`;
  $("save-report").download = `${stem}-report.html`;
  $("save-workbook").download = `${stem}-clusters.xlsx`;
  $("writing").hidden = !writing;
  showNotices($("job-notices"), notices);
  if (unreadable) {
    const text = say("n_unreadable", { n: unreadable, problems: problems.map((problem) => sayMessage(problem)).join("; ") });
    $("job-notices").append(element("p", { className: "notice" }, text));
  }
  $("topics").replaceChildren(...clusters.map(topicCard));
}

export function render() {
  $("start").hidden = Boolean(current);
  $("job").hidden = !current;
  $("privacy").textContent = say("privacy", { size: size(server.limits.upload_bytes), n: Math.ceil(server.limits.job_seconds / 60) });
  showProblem($("start-error"), startProblem);
  if (!current) return;
  const { facts, table, job, activity, problem } = current;
  const files = say("n_files", { n: facts.files });
  $("upload-name").textContent = facts.name ?? files;
  $("upload-facts").textContent = [
    facts.name && facts.files > 1 && files,
    size(facts.bytes),
    facts.passedOver && say("n_passed_over", { n: facts.passedOver }),
    facts.until && say("kept_until", { time: new Date(facts.until).toLocaleTimeString(language, { timeStyle: "short" }) }),
  ].filter(Boolean).join(" · ");
  $("settings").disabled = Boolean(activity);
  $("sheet-row").hidden = !(table?.sheets.length > 1);
  $("columns-row").hidden = !table;
  $("lines-row").hidden = !facts.hasLines;
  $("run").textContent = say(job?.result ? "run_again" : "run");
  showProblem($("job-error"), problem);
  $("working").hidden = !activity;
  $("waiting").hidden = Boolean(activity || problem || job?.result);
  $("result").hidden = Boolean(activity) || !job?.result;
  if (activity) renderActivity();
  else if (job?.result) renderResult(job, facts.name);
}
