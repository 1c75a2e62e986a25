// Fills the page in.

function showHeader() {
  const { counts, silhouette } = report;
  const day = new Date(`${report.date}T12:00`).toLocaleDateString(locale === "en" ? "en-GB" : locale, {
    dateStyle: "long",
  });
  const languages = Object.entries(report.languages).map(([code, n]) =>
    say("n_in_language", { n, language: say(code) }),
  );
  $("#byline").textContent = [report.source, day, ...languages].filter(Boolean).join(" · ");
  const clustered = counts.documents - counts.outliers - counts.skipped;
  const share = (name, count) => figure(say(name), number(count), percent(count / counts.documents));
  $("#figures").append(
    share("clustered", clustered),
    ...["outliers", "copies", "skipped"].map((kind) => share(kind, counts[kind])),
  );
  if (silhouette !== null)
    $("#figures").append(figure(say("silhouette"), number(silhouette, 2), say("silhouette_note")));
}

function showWarnings() {
  const warnings = [
    report.weak && say("weak"),
    everyDocument.length < report.counts.documents &&
      say("list_sample", { n: everyDocument.length, total: report.counts.documents }),
    !report.allQuoted && say("some_quoted"),
  ];
  $("#warnings").append(...warnings.filter(Boolean).map((warning) => make("p.note", warning)));
}

$("nav").hidden = $("main").hidden = false;
showHeader();
showWarnings();
showSizes();
showMap();
showCluster(clustersBySize[0]);
showApart();
showCurves();
showAgreement();
showSettings();
$("#search").addEventListener("input", ({ target }) => search(target.value));
$("#links").addEventListener("click", endSearch);
setTimeout(indexInBackground);
