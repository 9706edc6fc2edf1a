// The page of `enrich serve`: which screen the address stands for.

/** @import { Setup } from "./api.js" */
import { addressParams, element, fill } from "../components/dom.js";
import { browserLanguage, languageSwitch, setLanguage, t } from "../components/wording.js";
import { censusScreen } from "./census.js";
import { compareScreen } from "./compare.js";
import { uploadNote } from "./files.js";
import { homeScreen } from "./home.js";
import { listScreen } from "./list.js";
import { nameButton } from "./name.js";
import { sheetScreen } from "./sheet.js";
import { uploadScreen } from "./upload.js";
import { pageLink } from "./widgets.js";

const { wording, ...rest } = await (await fetch("/api/setup")).json();
/** @type {Setup} */
const setup = rest;
setLanguage((localStorage.getItem("language") ?? browserLanguage()) === "zh" ? "zh" : "en", wording);

const main = element("main");
let leaving = new AbortController();

/** @type {Map<string, number>} How far down each address was left. */
const scrolls = new Map();

/** @type {(url: string) => string} The same whatever the order of its parameters. */
const addressOf = (url) => new URL(url).hash.slice(1).split("&").sort().join("&");

/** @param {number} top It is reached once the screen has loaded enough. */
function scrollWhenLoaded(top) {
  const [{ signal }, until] = [leaving, performance.now() + 5000];
  const attempt = () => {
    if (signal.aborted) return;
    scrollTo(0, top);
    const isLoading = scrollY < top - 1 || document.querySelector("[aria-busy=true]");
    if (top > 0 && isLoading && performance.now() < until) requestAnimationFrame(attempt);
  };
  attempt();
}

function route() {
  leaving.abort();
  leaving = new AbortController();
  const params = addressParams();
  const [list, census, upload, sheet, compare] = ["list", "census", "upload", "sheet", "compare"].map((name) =>
    params.get(name),
  );
  document.title = "enrich";
  if (upload) fill(main, uploadScreen(upload, setup, leaving.signal));
  else if (sheet) fill(main, sheetScreen(sheet, setup, leaving.signal));
  else if (compare) fill(main, compareScreen(compare === "1" ? 1 : 2, setup, leaving.signal));
  else if (list) fill(main, listScreen(list, setup, leaving.signal));
  else if (census) fill(main, censusScreen(census, setup, leaving.signal));
  else fill(main, homeScreen(setup, leaving.signal));
  // Only the way back from one row returns to where the reader was.
  scrollWhenLoaded(scrolls.get(addressOf(location.href)) ?? 0);
}

const language = languageSwitch((other) => localStorage.setItem("language", other));
fill(
  document.body,
  element(
    "header",
    { className: "top" },
    pageLink("enrich", "#", "brand"),
    pageLink(t("page-all-lists"), "#"),
    nameButton(),
    language,
  ),
  uploadNote,
  main,
);
history.scrollRestoration = "manual";
addEventListener("hashchange", ({ oldURL }) => {
  const isToRow = addressParams().has("row");
  if (isToRow) scrolls.set(addressOf(oldURL), scrollY);
  if (!addressParams().has("upload")) fill(uploadNote);
  route();
  if (!isToRow) scrolls.clear();
});
// A file dropped anywhere would otherwise replace the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
route();
