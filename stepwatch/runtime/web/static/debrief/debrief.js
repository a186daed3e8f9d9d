// The debrief's controls. The server draws the page; after each change it is asked to draw it again.
import { api, awaitTask, path, showLocalTimes, toast } from "../site.js";
import { mend } from "./mending.js";
import { makeReachable } from "./player.js";

const POLL_MS = 2000;
const REVIEWER = "stepwatch-reviewer";

const byId = (id) => document.getElementById(id);
const shown = () => byId("debrief").dataset;
const address = path`/api/runs/${shown().run}`;
const by = () => byId("reviewer").value;
const mending = () => document.querySelector(".mending");

function prepare() {
  if (byId("reviewer")) byId("reviewer").value = localStorage.getItem(REVIEWER) ?? "";
  makeReachable();
}

async function redraw(focus = document.activeElement.id) {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("debrief");
  if (!fresh) return location.reload(); // the run is gone, or the session is
  for (const { id, open } of document.querySelectorAll("details[id]")) fresh.querySelector(`#${id}`)?.toggleAttribute("open", open);
  showLocalTimes(fresh);
  const { scrollY } = window;
  if (mending()) fresh.querySelector("#timeline").replaceWith(mending()); // with what is not saved yet
  byId("debrief").replaceWith(fresh);
  prepare();
  scrollTo(0, scrollY);
  byId(focus)?.focus({ preventScroll: true });
}

async function saveSegments(segments) {
  await api("PUT", `${address}/segments`, { segments, by: by() });
  byId("said").textContent = segments ? "The step times are saved" : "The original times are back";
}

const actions = {
  async decide(button) {
    const entry = button.closest(".entry");
    const decision = button.ariaPressed === "true" ? "withdrawn" : button.dataset.decision;
    await api("POST", `${address}/reviews`, { finding: entry.dataset.finding, decision, revision: Number(shown().revision), by: by() });
    await redraw(button.id || entry.querySelector("[aria-pressed=true]").id);
    byId("said").textContent = decision === "withdrawn" ? "Taken back" : `It is ${decision}`;
  },
  async mend() {
    await mend(await api("GET", address), saveSegments);
    await redraw("mend");
  },
  async unmend() {
    await saveSegments(null);
    await redraw("mend");
  },
  async teach() {
    if (mending()) throw new Error("save the step times first, or cancel");
    const task = await api("POST", `${address}/demonstration`);
    location.assign(path`/teach/${task.about}`);
  },
  async debrief() {
    await awaitTask(await api("POST", `${address}/debrief`), byId("debriefing"));
    location.reload();
  },
};

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-do]");
  if (!button || button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  try {
    await actions[button.dataset.do](button);
  } catch (error) {
    toast(error.message);
  } finally {
    button.ariaBusy = null;
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "reviewer") localStorage.setItem(REVIEWER, target.value);
});

/** A run without a report gets one soon: from whoever follows it, or, if they died, from here. */
async function awaitReport() {
  for (let asked = false; ; ) {
    const { report, offers } = await api("GET", address).catch(() => ({}));
    if (report && (report.revision || report.status !== shown().status)) return location.reload();
    if (report?.status === "interrupted" && !offers.queued && !asked) {
      asked = true;
      byId("debrief-now").click();
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

prepare();
if (shown().revision === "0") awaitReport();
