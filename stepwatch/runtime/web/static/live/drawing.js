// Draws a view. Only what has changed is touched, so that the keyboard keeps its place and nothing is read out twice.

import { element, path } from "../site.js";
import { minutes, NOTICES, situation, STEP_STATES, verdictOf } from "./words.js";

const MOST_NEXT = 3;
const MOST_SENTENCES = 3;
const LONG_HEADLINE = 70; // characters

export const part = (id) => document.getElementById(id);
const drawn = new WeakMap();

function write(place, text) {
  if (place.textContent !== text) place.textContent = text;
}

function fill(place, items, make) {
  const key = JSON.stringify(items);
  if (drawn.get(place) !== key) place.replaceChildren(...items.map(make));
  drawn.set(place, key);
}

const firstOf = (texts, most) => (texts.length > most ? [...texts.slice(0, most - 1), `and ${texts.length - most + 1} more`] : texts);

/** Without a view the connection is lost, and nothing of the last one is left standing. */
export function draw(view, makeButton) {
  const now = situation(view);
  drawNow(view, now);
  drawControls(view, now);
  drawSteps(view?.steps ?? [], Boolean(view?.run), now.following, makeButton);
  drawLastRun(view?.last_run, Boolean(view?.run));
  fill(part("notices"), view?.notices ?? [], ({ state, sentence }) => {
    const [tone, title] = NOTICES[state];
    return element("div", { class: `alarm ${tone} ${state}` }, element("p", { class: "eyebrow" }, title), element("p", { class: "sentence" }, sentence));
  });
  if (!now.following && !view?.picture) [part("picture").hidden, part("blank").hidden] = [true, false];
}

function drawNow(view, now) {
  part("now").className = `card now ${now.tone} ${now.following ? "following" : "standstill"}`;
  part("state").className = `badge ${now.tone}`;
  write(part("state"), now.badge);
  write(part("eyebrow"), now.eyebrow);
  write(part("headline"), now.headline);
  part("headline").className = `headline ${now.headline.length > LONG_HEADLINE ? "long" : ""} ${now.quiet ? "muted" : ""}`;
  write(part("detail"), now.detail ?? "");
  const left = view?.seconds_left ? ` · about ${minutes(view.seconds_left)} left` : "";
  write(part("time"), now.following && view.seconds !== null ? minutes(view.seconds) + left : "");
  const next = now.following ? view.steps.filter((step) => step.state === "next").map((step) => step.text) : [];
  part("coming").hidden = !next.length;
  write(part("coming-title"), next.length > 1 ? "May come next" : view?.run ? "Next" : "First");
  fill(part("next"), firstOf(next, MOST_NEXT), (text) => element("li", {}, text));
  part("teach").hidden = !view || view.procedures.length > 0 || view.state === "recording";
}

function drawControls(view, now) {
  const [go, choice] = [part("go"), part("choice")];
  part("shadow").hidden = !view?.shadow;
  part("switching").hidden = !(view?.switch_waiting && view.run);
  go.disabled = !view || !(view.run || now.following || view.state === "paused");
  choice.disabled = !view;
  if (!view) return;
  write(part("procedure"), view.procedure ?? `Camera ${view.camera}`);
  go.value = view.state === "paused" ? "resume" : view.run ? "stop" : "start";
  go.className = go.value === "stop" ? "danger" : "primary";
  write(go, { resume: "Resume", stop: "Stop", start: "Start" }[go.value]);
  choice.parentElement.hidden = view.procedures.length < 2;
  fill(choice, ["", ...view.procedures], (name) => element("option", { value: name }, name || "Recognise it"));
  if (choice.ariaBusy !== "true" && choice.value !== (view.chosen ?? "")) choice.value = view.chosen ?? "";
}

function drawSteps(steps, running, following, makeButton) {
  const list = part("steps");
  part("checklist").hidden = !steps.length;
  fill(list, steps.map(({ id, text }) => [id, text]), ([id, text], place) =>
    element("li", {}, element("span", { class: "sign", "aria-hidden": "true" }, place + 1), element("span", { class: "words" }, text, element("small")), makeButton(id)),
  );
  steps.forEach((step, place) => {
    const row = list.children[place];
    const [sign, words, button] = row.children;
    const state = following || step.state === "done" ? step.state : step.done ? "done" : "later";
    if (state === "now" && !row.ariaCurrent) list.scrollTo({ top: row.offsetTop - list.clientHeight / 3 });
    row.className = `${state} ${step.warned ? "warned" : ""}`;
    row.ariaCurrent = state === "now" ? "step" : null;
    write(sign, step.warned ? "!" : state === "done" ? "✓" : String(place + 1));
    const note = step.warned ? "See the warning" : step.confirmed ? "Confirmed" : "";
    write(words.lastChild, note || STEP_STATES[state]);
    words.lastChild.className = note ? "" : "unseen";
    button.hidden = !running;
    button.value = step.done ? "undo" : "confirm";
    write(button, step.done ? "Undo" : "Confirm");
    button.ariaLabel = `${button.textContent}: ${step.text}`;
  });
}

function drawLastRun(last, running) {
  part("last").hidden = !last;
  if (!last) return;
  const [tone, words] = verdictOf(last);
  part("last").className = `card last ${tone} ${running ? "brief" : ""}`;
  write(part("verdict"), words);
  part("debrief").hidden = last.shadow;
  part("debrief").setAttribute("href", path`/runs/${last.run}`);
  // During a run they could be taken for its own warnings.
  fill(part("sentences"), running ? [] : firstOf(last.sentences, MOST_SENTENCES), (text) => element("li", { class: "sentence" }, text));
}
