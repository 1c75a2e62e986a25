// Lists of documents, and the search.

const documents = report.documents;
const everyDocument = documents.id.map((_, at) => at);
const MARK = "\x7f";

const statusOf = (at) => report.statuses[documents.outcome[at]];
const isSkipped = (at) => statusOf(at) === "empty" || statusOf(at) === "unreadable";
const isCopy = (at) => documents.original[at] !== at && !isSkipped(at);
const homeOf = (at) => (statusOf(at) === "clustered" ? clusterOf.get(documents.nearest[at]) : undefined);
const titleOf = (at) => documents.title[at] || documents.id[at];
const excerptOf = (at) => documents.excerpt[documents.original[at]];
const mostTypicalFirst = (one, other) => documents.similarity[other] - documents.similarity[one];

/** Text with the searched words underlined. */
function withHits(text, words) {
  if (!words.length) return [text];
  const isHit = (piece) => words.some((word) => `${fold(piece)} `.startsWith(word));
  return text.split(/([\p{L}\p{N}\p{M}]+)/u).map((piece) => (isHit(piece) ? make("u", piece) : piece));
}

function withMarks(excerpt, words) {
  return excerpt
    .split(MARK)
    .flatMap((piece, place) => (place % 2 ? make("mark", withHits(piece, words)) : withHits(piece, words)));
}

function clusterLink(cluster, before = "") {
  return button("button.link", () => showCluster(cluster, true), before, badge(cluster), cluster.label);
}

function documentItem(at, { inCluster, words = [], note } = {}) {
  const nearest = clusterOf.get(documents.nearest[at]);
  const excerpt = excerptOf(at);
  // A text with no title of its own is named by its first words, which are shown once.
  const [opening, heading] = [excerpt, titleOf(at)].map((text) => fold(text).trim());
  const isWhole = opening && (titleOf(at).endsWith("…") ? opening.startsWith(heading) : opening === heading);
  const title = make(documents.link[at] ? "a.title" : "span.title");
  title.append(...(isWhole ? withMarks(excerpt, words) : withHits(titleOf(at), words)));
  title.classList.toggle("whole", Boolean(isWhole));
  if (documents.link[at])
    Object.assign(title, { href: documents.link[at], target: "_blank", rel: "noopener noreferrer" });
  const reason = documents.problem[at] ?? report.reasons[documents.outcome[at]];
  const child = inCluster && nearest.subclusters.find(({ id }) => id === documents.subcluster[at]);
  const facts = [
    nearest?.representative === at && make("span.tag", say("representative")),
    reason && make("span.tag", reason),
    note && make("span.tag", note),
    documents.copies[at] > 0 && !isSkipped(at) && make("span.tag", `+ ${say("n_copies", { n: documents.copies[at] })}`),
    isCopy(at) && make("span.tag", say("copy_of", { title: documents.id[documents.original[at]] })),
    nearest && !inCluster && clusterLink(nearest, homeOf(at) ? "" : `${say("nearest")} `),
    child && make("span", `${nearest.id}.${child.id} ${child.label}`),
    documents.title[at] &&
      make(/^\d+$/.test(documents.id[at]) ? "span.id.number" : "span.id", withHits(documents.id[at], words)),
    nearest && make("span", `${say("similarity")} ${number(documents.similarity[at] / 1000, 2)}`),
  ];
  const body = excerpt && !isWhole && make("p", withMarks(excerpt, words));
  const item = make("li.document", title, body, make("div.facts", facts));
  return nearest ? tinted(item, nearest) : item;
}

/** Only one page is ever in the document, so that a list of any length opens at once. */
function showList(holder, listed, item, size, wanted = -1) {
  const pages = Math.ceil(listed.length / size);
  function turn(page, byUser) {
    const shown = listed.slice(page * size, (page + 1) * size);
    const step = (to, sign, name) => {
      const element = button(`button.${name}`, () => turn(to, name), sign);
      element.setAttribute("aria-label", say(name));
      return Object.assign(element, { disabled: to < 0 || to >= pages || to === page });
    };
    const range = say("range", { from: page * size + 1, to: page * size + shown.length, n: listed.length });
    const steps = [
      step(0, "«", "first"),
      step(page - 1, "‹", "previous"),
      step(page + 1, "›", "next"),
      step(pages - 1, "»", "last"),
    ];
    const items = shown.map(item);
    items[shown.indexOf(wanted)]?.classList.add("wanted");
    holder.replaceChildren(make("div", make("ol", items), pages > 1 && make("div.pager", make("span", range), steps)));
    if (!byUser) return;
    holder.querySelector(`.pager .${byUser}`).focus({ preventScroll: true });
    if (holder.getBoundingClientRect().top < 0) holder.scrollIntoView();
  }
  turn(Math.floor(Math.max(listed.indexOf(wanted), 0) / size));
}

/** Buttons of which one is pressed. Each choice is its children and what it does. */
function showChoices(holder, choices, pressed = 0) {
  const press = (place) => {
    buttons.forEach((element, own) => element.setAttribute("aria-pressed", own === place));
    choices[place].action();
  };
  const buttons = choices.map((choice, place) => button("button", () => press(place), choice.children));
  holder.replaceChildren(...buttons);
  press(pressed);
}

function showApart(wanted = -1) {
  const notes = new Map(report.between);
  const kinds = {
    outliers: everyDocument
      .filter((at) => statusOf(at) === "outlier")
      .sort(mostTypicalFirst)
      .reverse(),
    copies: everyDocument.filter(isCopy).sort((one, other) => documents.original[one] - documents.original[other]),
    skipped: everyDocument.filter(isSkipped),
    ...(report.counts.between && { between: [...notes.keys()] }),
  };
  const choices = Object.entries(kinds).map(([kind, listed]) => ({
    children: [say(kind), make("b", number(report.counts[kind]))],
    action() {
      const sampled = listed.length < report.counts[kind] ? say("some_listed", { n: listed.length }) : "";
      $("#kind-note").textContent = `${say(`${kind}_note`)} ${report.counts[kind] ? sampled : say("none")}`;
      showList($("#kind-list"), listed, (at) => documentItem(at, { note: notes.get(at) }), 5, wanted);
    },
  }));
  showChoices(
    $("#kinds"),
    choices,
    Math.max(
      Object.values(kinds).findIndex((listed) => listed.length),
      0,
    ),
  );
}

const searched = [];

function indexDocuments(count) {
  for (const at of everyDocument.slice(searched.length, searched.length + count)) {
    searched.push(fold(`${documents.title[at]} ${excerptOf(at)} ${documents.id[at]} `));
  }
}

function indexInBackground() {
  indexDocuments(1500);
  if (searched.length < everyDocument.length) setTimeout(indexInBackground);
}

/** A document must have every word. The phrase in a title comes first, then the phrase anywhere. */
function findDocuments(phrase, words) {
  indexDocuments(Infinity);
  const tiers = [[], [], []];
  searched.forEach((text, at) => {
    if (!words.every((word) => text.includes(word))) return;
    const place = text.indexOf(phrase);
    tiers[place < 0 ? 2 : Number(place >= documents.title[at].length)].push(at);
  });
  return tiers.flatMap((tier) => tier.sort(mostTypicalFirst));
}

function search(query) {
  const wasSearching = $("main").hidden;
  $("main").hidden = Boolean(query.trim());
  $("#results").hidden = !query.trim();
  if (!query.trim()) return;
  if (!wasSearching) scrollTo(0, Math.min(scrollY, $("header").offsetHeight));
  const phrase = fold(query).trimEnd();
  // The last word may be unfinished, so it alone need not end where the document's word does.
  const words = (phrase.match(/ [^ ]+/g) ?? []).map((word, place, all) => (place < all.length - 1 ? `${word} ` : word));
  const hits = words.length ? findDocuments(phrase, words) : [];
  const homes = new Map();
  for (const at of hits.filter(homeOf)) (homes.get(homeOf(at)) ?? homes.set(homeOf(at), []).get(homeOf(at))).push(at);
  const choice = (children, listed) => ({
    children: [...children, make("b", number(listed.length))],
    action: () => showList($("#hits"), listed, (at) => documentItem(at, { words }), 20),
  });
  const commonest = [...homes].sort((one, other) => other[1].length - one[1].length).slice(0, 6);
  $("#found").textContent = say("found", { n: hits.length, query: query.trim() });
  $("#results .card").hidden = !hits.length;
  showChoices($("#found-in"), [
    choice([say("all")], hits),
    ...commonest.map(([cluster, listed]) => choice([badge(cluster), make("span", cluster.label)], listed)),
  ]);
}

function endSearch() {
  $("#search").value = "";
  search("");
}
