// The overview of clusters, and one cluster in detail.

const clustersBySize = [...report.clusters].sort((one, other) => other.size - one.size || one.id - other.id);
let shownCluster;

function sizeRow(cluster, name, largest, total, action) {
  const language = report.bilingual && clusterOf.get(cluster.id) === cluster && make("span.language", cluster.language);
  const size = make("span.size", make("b", number(cluster.size)), make("small", percent(cluster.size / total)));
  const label = make("span.name", make("span", cluster.label), language);
  label.title = cluster.label;
  return button("button.row", action, name, label, size, bar(cluster.size / (largest || 1)));
}

function showSizes() {
  $("#sizes-note").textContent = report.bilingual ? say("once_per_language") : say("sizes_note");
  for (const cluster of clustersBySize) {
    const open = () => showCluster(cluster, true);
    const row = sizeRow(cluster, badge(cluster), clustersBySize[0].size, report.counts.documents, open);
    row.addEventListener("pointerenter", () => focusMap(cluster));
    row.addEventListener("pointerleave", () => focusMap(undefined));
    $("#sizes").append(tinted(make("li", row), cluster));
    $("#chooser").append(new Option(`${cluster.id}. ${cluster.label}`, cluster.id));
  }
  const count = clustersBySize.length;
  $("#sizes").classList.toggle("long", count > 16);
  const step = (by) => showCluster(clustersBySize[(clustersBySize.indexOf(shownCluster) + by + count) % count]);
  $("#previous").addEventListener("click", () => step(-1));
  $("#next").addEventListener("click", () => step(1));
  $("#chooser").addEventListener("change", ({ target }) => showCluster(clusterOf.get(Number(target.value))));
}

/** The terms and documents of a cluster, or of one of its subclusters. A text and its copies are one entry. */
function showContents(cluster, child, wanted) {
  const { terms } = child ?? cluster;
  $("#terms").replaceChildren(
    ...terms.map(([term, weight]) =>
      make("li", make("span", term), bar(weight / terms[0][1]), make("small", number(weight, 2))),
    ),
  );
  const belongs = (at) => homeOf(at) === cluster && !isCopy(at) && (!child || documents.subcluster[at] === child.id);
  const isCentre = (at) => Number(at === cluster.representative);
  const members = everyDocument
    .filter(belongs)
    .sort((one, other) => isCentre(other) - isCentre(one) || mostTypicalFirst(one, other));
  showList($("#members"), members, (at) => documentItem(at, { inCluster: true }), 8, wanted);
  if (!members.length) $("#members").append(make("p.lead", say("none")));

  const rows = cluster.subclusters.map((own, place) => {
    const choose = () => {
      showContents(cluster, own === child ? undefined : own);
      $("#subclusters").children[place].firstChild.focus({ preventScroll: true });
    };
    const row = sizeRow(
      own,
      make("small", `${cluster.id}.${own.id}`),
      cluster.subclusters[0].size,
      cluster.size,
      choose,
    );
    row.setAttribute("aria-pressed", own === child);
    return make("li", row);
  });
  $("#subclusters").replaceChildren(...rows);
  $("#children").hidden = !rows.length;
}

function showCluster(cluster, reveal = false, wanted = -1) {
  shownCluster = cluster;
  tinted($("#detail"), cluster);
  $("#chooser").value = cluster.id;
  $("#cluster-name").replaceChildren(badge(cluster), cluster.label);
  const facts = [
    `${say("n_documents", { n: cluster.size })} (${percent(cluster.size / report.counts.documents)})`,
    cluster.distinct !== cluster.size && say("n_distinct", { n: cluster.distinct }),
    cluster.language &&
      cluster.language
        .split("+")
        .map((code) => say(code))
        .join(" + "),
    cluster.size > 0 && `${say("cohesion").toLowerCase()} ${number(cluster.cohesion, 2)}`,
  ];
  $("#cluster-facts").textContent = facts.filter(Boolean).join(" · ");
  showContents(cluster, undefined, wanted);
  if (!reveal) return;
  endSearch();
  $("#detail").scrollIntoView();
}
