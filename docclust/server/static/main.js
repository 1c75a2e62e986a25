import { $, ask, showProblem } from "./parts.js";
import * as search from "./search.js";
import * as upload from "./upload.js";
import { language, say, setLanguage } from "./words.js";

let server = null;

function translate() {
  document.documentElement.lang = language;
  for (const place of document.querySelectorAll("[data-say]")) place.textContent = say(place.dataset.say);
  for (const place of document.querySelectorAll("[data-say-placeholder]")) place.placeholder = say(place.dataset.sayPlaceholder);
  for (const place of document.querySelectorAll("[data-say-label]")) place.ariaLabel = say(place.dataset.sayLabel);
  for (const button of $("languages").children) button.ariaPressed = button.lang === language;
  if (server) for (const view of [search, upload]) view.render();
}

// The view and the query are kept in the address, so that Back and bookmarks work.
function followAddress() {
  $("reader").close();
  const view = server.search && location.hash !== "#upload" ? "search" : "upload";
  for (const button of $("views").children) {
    button.ariaCurrent = button.dataset.view === view;
    $(button.dataset.view).hidden = button.dataset.view !== view;
  }
  if (view === "search") search.find(new URLSearchParams(location.hash.slice(1)).get("q") ?? "");
}

for (const button of $("languages").children) {
  button.onclick = () => {
    setLanguage(button.lang);
    translate();
  };
}
for (const button of $("views").children) {
  button.onclick = () => (location.hash = button.dataset.view === "upload" ? "upload" : search.address());
}

translate();
try {
  server = await ask("info");
  search.start(server);
  upload.start(server);
  $("views").hidden = !server.search;
  window.onhashchange = followAddress;
  followAddress();
  translate();
} catch (problem) {
  showProblem($("page-error"), problem);
}
