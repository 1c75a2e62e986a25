// The map of documents, on a canvas.

const map = { ...report.map, points: [], focus: undefined, hovered: undefined };
const OUTLIER_COLOUR = "#98a1b0";
const MOST_NAMES = 30;
const median = (values) => values.sort((one, other) => one - other)[values.length >> 1];

/** The most points that lie together. The middle of a scattered cluster may be among another's points. */
function crowd(points) {
  const around = ({ x, y }) => points.filter((point) => (point.x - x) ** 2 + (point.y - y) ** 2 < 55 ** 2);
  return points
    .slice(0, 30)
    .map(around)
    .reduce((most, own) => (own.length > most.length ? own : most));
}

/** Each cluster's name at its middle, largest first, where that covers no other name. */
function drawNames(pen, width, styles) {
  const taken = [];
  const named = map.focus ? [map.focus] : clustersBySize.slice(0, MOST_NAMES);
  Object.assign(pen, { font: `600 12px ${styles.fontFamily}`, textAlign: "center", textBaseline: "middle" });
  for (const cluster of named) {
    const own = map.points.filter((point) => point.cluster === cluster);
    if (!own.length) continue;
    const words = map.focus ? cluster.label : cluster.label.split(",")[0];
    const name = words.length > 44 ? `${words.slice(0, 43)}…` : words;
    const half = pen.measureText(name).width / 2 + 7;
    const core = crowd(own);
    const x = Math.min(Math.max(median(core.map((point) => point.x)), half + 1), width - half - 1);
    // A name would hide a small cluster, so it goes above.
    const heights = core.map((point) => point.y);
    const y = Math.max(own.length < 30 ? Math.min(...heights) - 19 : median(heights), 11);
    if (taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 22)) continue;
    taken.push({ x, y, half });
    pen.beginPath();
    pen.roundRect(x - half, y - 10, 2 * half, 20, 10);
    Object.assign(pen, {
      globalAlpha: 0.92,
      fillStyle: styles.getPropertyValue("--card"),
      strokeStyle: cluster.colour,
      lineWidth: 1,
    });
    pen.fill();
    pen.stroke();
    Object.assign(pen, { globalAlpha: 1, fillStyle: styles.color });
    pen.fillText(name, x, y + 0.5);
  }
}

function drawMap() {
  const canvas = $("#map canvas");
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width) return;
  const scale = Math.max(devicePixelRatio, 2);
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");
  const styles = getComputedStyle(canvas);
  const radius = Math.min(Math.max(Math.sqrt((width * height) / map.documents.length) / 4.6, 1.7), 5);
  const margin = map.documents.length < 500 ? 36 : 12;
  pen.scale(scale, scale);
  map.points = map.documents.map((at, place) => ({
    at,
    cluster: homeOf(at),
    x: margin + map.x[place] * (width - 2 * margin),
    y: margin + map.y[place] * (height - 2 * margin),
  }));
  const dot = (point, size) => {
    pen.fillStyle = point.cluster?.colour ?? OUTLIER_COLOUR;
    pen.beginPath();
    pen.arc(point.x, point.y, size, 0, 2 * Math.PI);
    pen.fill();
  };
  for (const point of map.points) {
    pen.globalAlpha = map.focus && point.cluster !== map.focus ? 0.12 : 0.8;
    dot(point, radius);
  }
  drawNames(pen, width, styles);
  if (!map.hovered) return;
  Object.assign(pen, { globalAlpha: 1, strokeStyle: styles.color, lineWidth: 1.5 });
  dot(map.hovered, radius + 2.5);
  pen.stroke();
}

function focusMap(cluster) {
  map.focus = cluster;
  drawMap();
}

function pointNear({ offsetX, offsetY }) {
  const distance = (point) => Math.hypot(point.x - offsetX, point.y - offsetY);
  return map.points.filter((point) => distance(point) < 18).sort((one, other) => distance(one) - distance(other))[0];
}

function hover(point) {
  if (point?.at === map.hovered?.at) return;
  const tip = $("#tip");
  map.hovered = point;
  tip.hidden = !point;
  $("#map").classList.toggle("pointing", Boolean(point));
  drawMap();
  if (!point) return;
  const home = point.cluster ? [badge(point.cluster), point.cluster.label] : [say("outlier")];
  tip.replaceChildren(make("b", titleOf(point.at)), make("span", home));
  const below = point.y + 14 + tip.offsetHeight < $("#map").clientHeight;
  tip.style.left = `${Math.max(Math.min(point.x - tip.offsetWidth / 2, $("#map").clientWidth - tip.offsetWidth), 0)}px`;
  tip.style.top = `${below ? point.y + 14 : point.y - 14 - tip.offsetHeight}px`;
}

function openOnMap(event) {
  const point = pointNear(event);
  // A finger cannot hover: its first touch shows the title, and its second opens the document.
  if (!point || point.at !== map.hovered?.at) return hover(point);
  hover(undefined);
  if (point.cluster) showCluster(point.cluster, false, point.at);
  else showApart(point.at);
  $(point.cluster ? "#detail .wanted" : "#apart .wanted").scrollIntoView({ block: "center" });
}

function showMap() {
  const canvas = $("#map canvas");
  const n = map.documents.length;
  const isSample = n < report.counts.mappable;
  const notes = [
    isSample && say("map_sample", { n, total: report.counts.documents }),
    say("map_note"),
    !map.documents.every(homeOf) && say("map_grey"),
  ];
  $("#map-note").textContent = notes.filter(Boolean).join(" ");
  $("#map-card").hidden = !n;
  canvas.addEventListener("pointermove", (event) => event.pointerType === "mouse" && hover(pointNear(event)));
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hover(undefined));
  canvas.addEventListener("click", openOnMap);
  new ResizeObserver(drawMap).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawMap);
}
