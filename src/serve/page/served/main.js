// The page of `enrich serve`: which screen the address stands for.

/** @import { Setup } from "./api.js" */
import { addressParams, element, fill } from "../components/dom.js";
import { browserLanguage, languageSwitch, setLanguage, t } from "../components/wording.js";
import { censusScreen } from "./census.js";
import { homeScreen } from "./home.js";
import { listScreen } from "./list.js";
import { uploadScreen } from "./upload.js";
import { pageLink } from "./widgets.js";

const { wording, ...rest } = await (await fetch("/api/setup")).json();
/** @type {Setup} */
const setup = rest;
setLanguage((localStorage.getItem("language") ?? browserLanguage()) === "zh" ? "zh" : "en", wording);

const main = element("main");
let leaving = new AbortController();

function route() {
  leaving.abort();
  leaving = new AbortController();
  const params = addressParams();
  const [list, census, upload] = ["list", "census", "upload"].map((name) => params.get(name));
  document.title = "enrich";
  if (upload) fill(main, uploadScreen(upload));
  else if (list) fill(main, listScreen(list, setup, leaving.signal));
  else if (census) fill(main, censusScreen(census, setup, leaving.signal));
  else fill(main, homeScreen(setup, leaving.signal));
  scrollTo(0, 0);
}

const language = languageSwitch((other) => localStorage.setItem("language", other));
fill(
  document.body,
  element(
    "header",
    { className: "top" },
    pageLink("enrich", "#", "brand"),
    pageLink(t("page-all-lists"), "#"),
    language,
  ),
  main,
);
addEventListener("hashchange", route);
// A file dropped anywhere would otherwise replace the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
route();
