// The choice of k, the agreement with the user's labels, and the settings.

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** k grows by a factor from one try to the next, so its axis is logarithmic. */
function curve({ k: chosen, runnersUp, scores, why }, width) {
  const [left, right, top, bottom] = [34, width - 16, 26, 176];
  const [low, high] = [Math.log(scores[0][0]), Math.log(scores.at(-1)[0])];
  const x = (k) => left + 8 + (right - left - 8) * (high > low ? (Math.log(k) - low) / (high - low) : 0.5);
  const y = (score) => bottom - ((bottom - top) * score) / 100;
  const line = scores.map(([k, score]) => `${x(k)},${y(score)}`).join(" ");
  const chart = shape("svg", { viewBox: `0 0 ${width} 216`, role: "img", "aria-label": why });
  for (const level of [0, 50, 100]) {
    chart.append(shape("line", { x1: left, x2: right, y1: y(level), y2: y(level) }));
    chart.append(shape("text", { x: left - 7, y: y(level) + 4, class: "level" }, level));
  }
  chart.append(shape("polygon", { points: `${x(scores[0][0])},${bottom} ${line} ${x(scores.at(-1)[0])},${bottom}` }));
  chart.append(shape("polyline", { points: line }), shape("text", { x: (left + right) / 2, y: 212 }, say("k_axis")));
  let written = -Infinity;
  for (const [k, score] of scores) {
    const [rank, r] = k === chosen ? ["chosen", 6] : runnersUp.includes(k) ? ["runner-up", 4.5] : ["tried", 3];
    chart.append(shape("circle", { cx: x(k), cy: y(score), r, class: rank }, shape("title", {}, `k = ${k}: ${score}`)));
    if (k === chosen)
      chart.append(shape("text", { x: Math.min(x(k), width - 26), y: y(score) - 12, class: rank }, `k = ${k}`));
    if (x(k) - written < 22) continue;
    written = x(k);
    chart.append(shape("text", { x: written, y: bottom + 17 }, k));
  }
  return chart;
}

function showCurves() {
  const choices = report.choices.filter(({ scores }) => scores.length);
  $("#k-note").textContent = say(choices.length ? "k_note" : report.recipe.command ? "k_not_chosen" : "k_from_model");
  const figures = choices.map(({ why }) => make("figure", make("figcaption", why), make("div")));
  $("#curves").append(...figures);
  const draw = () =>
    figures.forEach((own, at) => own.clientWidth && own.lastChild.replaceChildren(curve(choices[at], own.clientWidth)));
  draw();
  addEventListener("resize", draw);
}

function showAgreement() {
  const { agreement } = report;
  if (!agreement) return $("#agreement").remove();
  $("#agreement-note").textContent = say("agreement_note", { n: agreement.documents });
  for (const name of ["ami", "nmi", "ari", "purity"]) {
    $("#measures").append(figure(say(name), number(agreement[name], 3), say(`${name}_note`)));
  }
  for (const cluster of clustersBySize.filter(({ ownLabels }) => ownLabels)) {
    const { total, top } = cluster.ownLabels;
    const shares = top.map(([label, count], place) => make(place ? "span" : "b", `${label} ${percent(count / total)}`));
    $("#mixtures").append(
      tinted(make("li", clusterLink(cluster), bar(top[0][1] / total), make("span.shares", shares)), cluster),
    );
  }
}

function showSettings() {
  const { command, note, settings, lists } = report.recipe;
  $("#repeat-note").textContent = note;
  Object.assign($("#command"), { textContent: command, hidden: !command });
  $("#recipe").append(...settings.map(([name, value]) => figure(name, value)));
  const texts = Object.entries(lists);
  if (report.notices.length) texts.push([say("notices"), report.notices.join("\n")]);
  $("#lists").append(...texts.map(([name, text]) => make("details", make("summary", name), make("pre", text))));
}
