// A file before its run: which list it is for, how it is read, and what the run will change and cost.

/** @import { Content } from "../components/dom.js" */
/** @import { Quota, Setup } from "./api.js" */
/** @import { Choices, Contents } from "./columns.js" */
/** @import { Cost, Load } from "./cost.js" */
import { addressParams, box, element, fill, updateAddress } from "../components/dom.js";
import { errorNote } from "../components/table.js";
import { t } from "../components/wording.js";
import { hrefOf, post } from "./api.js";
import { defaultsForm, readingForm } from "./columns.js";
import { changesOf, costOf } from "./cost.js";
import { filePicker, onDrop, openFile } from "./files.js";
import { awaited, dropdown, field, notice, pageLink, refill } from "./widgets.js";

/**
 * @typedef {{ upload: string, name: string, load_id: number | null, choices: Choices }} Job
 * @typedef {{ target?: { update: string } | { new: string | null }, choices?: Choices }} Proposal
 * @typedef {Contents & PreviewParts} Preview
 * @typedef {object} PreviewParts
 * @property {string} file
 * @property {Job} job What Start sends, unchanged.
 * @property {[name: string, title: string][]} lists
 * @property {[title: string, load: Load | null] | null} namesake
 * @property {Quota | null} quota
 * @property {Cost | null} cost
 * @property {string | null} problem
 */

const TYPING_PAUSE_MS = 400;

/** @type {(job: Job) => Required<Proposal>} */
const proposalOf = ({ name, load_id: loadId, choices }) => ({
  target: loadId === null ? { new: name } : { update: name },
  choices: { ...choices },
});

/** @returns {Proposal} What the reader had chosen before a reload, or else what the link asks for. */
function proposalInAddress() {
  const [chosen, update] = ["chosen", "update"].map((name) => addressParams().get(name));
  return chosen ? JSON.parse(chosen) : update ? { target: { update } } : {};
}

class UploadForm {
  /** @type {Job | null} Null while the preview is out of date, or shows that there can be no run. */
  shownJob = null;
  latestRequest = 0;
  timer = 0;

  /** @param {Preview} first */
  constructor(first) {
    this.upload = first.job.upload;
    this.proposal = proposalOf(first.job);
    this.target = box("");
    this.defaults = box("");
    this.reading = box("");
    this.refusal = box("");
    this.problems = box("");
    this.estimate = box("estimate");
    this.start = element("button", { id: "start", className: "primary", onclick: () => this.run() }, t("page-start"));
    this.show(first, true);
  }

  /**
   * @param {Preview} preview
   * @param {boolean} isNewTarget Only then are the boxes rebuilt, since the reader may be typing in one.
   */
  show(preview, isNewTarget) {
    const { job, cost, quota, problem } = preview;
    if (isNewTarget) {
      this.proposal = proposalOf(job);
      refill(this.target, this.latestRequest, () => this.targetForm(preview));
      fill(
        this.defaults,
        defaultsForm(job.choices, (changes) => this.change(changes, TYPING_PAUSE_MS)),
      );
    }
    const { columns, sheets, sheet } = preview;
    const { encoding, no_header: noHeader, datum, roles } = job.choices;
    refill(this.reading, [columns, sheets, sheet, encoding, noHeader, datum, roles], () =>
      readingForm(preview, job.choices, (changes) => this.change(changes, 0)),
    );
    fill(this.refusal, problem && errorNote(problem));
    fill(
      this.estimate,
      problem && element("p", { className: "muted" }, t("page-cannot-start")),
      job.load_id !== null && cost?.load && changesOf(cost.load, cost.changed_rows),
      cost && costOf(cost, quota),
    );
    this.settle(cost ? job : null, false);
  }

  /**
   * @param {Job | null} job
   * @param {boolean} isBusy
   */
  settle(job, isBusy) {
    [this.shownJob, this.start.disabled, this.estimate.ariaBusy] = [job, !job, `${isBusy}`];
  }

  /**
   * @param {Preview} preview
   * @returns {Content}
   */
  targetForm({ job, lists, namesake }) {
    const isNew = job.load_id === null;
    const options = [
      ["", t("page-as-new-list")],
      ...lists.map(([name, title]) => [name, t("page-as-update", { title })]),
    ];
    const select = dropdown("target", options, isNew ? "" : job.name, (update) =>
      this.ask({ target: update ? { update } : { new: null } }, 0),
    );
    const name = element("input", { id: "name", value: job.name, autocomplete: "off" });
    name.oninput = () => {
      this.proposal.target = { new: name.value };
      this.change({}, TYPING_PAUSE_MS);
    };
    const [title = "", load] = namesake ?? [];
    const counts = load && { kept: load.kept + load.edited, added: load.added, removed: load.removed };
    return [
      namesake &&
        notice("ambiguous", counts ? t("page-namesake", { title, ...counts }) : t("page-namesake-unlike", { title })),
      box("fields", lists.length > 0 && field(t("page-save-as"), select), isNew && field(t("page-list-name"), name)),
    ];
  }

  /**
   * @param {Choices} changes
   * @param {number} pause
   */
  change(changes, pause) {
    Object.assign(this.proposal.choices, changes);
    this.ask(this.proposal, pause);
  }

  /**
   * @param {Proposal} proposal Without choices, it takes those of its target.
   * @param {number} pause In milliseconds.
   */
  ask(proposal, pause) {
    const request = ++this.latestRequest;
    this.settle(null, true);
    updateAddress({ chosen: JSON.stringify(proposal) });
    clearTimeout(this.timer);
    this.timer = setTimeout(async () => {
      try {
        const preview = await post("preview", { upload: this.upload, ...proposal });
        if (request === this.latestRequest) this.show(preview, !proposal.choices);
      } catch (error) {
        if (request !== this.latestRequest) return;
        fill(
          this.estimate,
          errorNote(error, () => this.ask(proposal, 0)),
        );
        this.settle(null, false);
      }
    }, pause);
  }

  async run() {
    const job = this.shownJob;
    if (!job) return;
    this.settle(null, true);
    try {
      location.hash = hrefOf({ list: await post("run", job) });
    } catch (error) {
      fill(this.problems, errorNote(error));
      this.ask(this.proposal, 0);
    }
  }
}

/**
 * @param {string} upload
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function uploadScreen(upload, setup, signal) {
  const update = addressParams().get("update");
  const take = (/** @type {File[]} */ files) => openFile(files, setup, update);
  onDrop(take, signal);
  return awaited(async () => {
    /** @type {Preview} */
    const first = await post("preview", { upload, ...proposalInAddress() });
    const form = new UploadForm(first);
    /** @type {(title: string, ...parts: Content[]) => HTMLElement} */
    const step = (title, ...parts) => element("section", {}, element("h2", {}, title), ...parts);
    const actions = box("actions", form.start, filePicker("button", take, t("page-other-file")));
    return [
      box("heading", element("h1", {}, first.file), pageLink(t("page-cancel"), hrefOf(update ? { list: update } : {}))),
      form.refusal,
      box(
        "steps",
        box("", step(t("page-step-list"), form.target, form.defaults), step(t("page-step-columns"), form.reading)),
        step(t("page-step-cost"), form.estimate, form.problems, actions),
      ),
    ];
  });
}
