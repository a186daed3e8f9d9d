// Mends a run's segments on its timeline. All that the pointer can do, the form's fields can do too.
import { clock, element, toast } from "../site.js";
import { play, timeAt } from "./player.js";

const SHORTEST = 0.1; // seconds
const byId = (id) => document.getElementById(id);
const tenths = (t) => Math.round(t * 10) / 10;

/** Ends when the reviewer has saved or cancelled. The page is then drawn again, so nothing is put back here. */
export function mend({ report, review, steps }, save) {
  const [card, form] = [byId("timeline"), byId("mender")];
  const [list, stepField, startField, endField] = ["", "-step", "-start", "-end"].map((name) => byId(`segment${name}`));
  const length = Number(card.querySelector(".timeline").dataset.length);
  const names = new Map([...steps.map(({ id, text }) => [id, text]), [null, "Something else"]]);
  const segments = structuredClone(review.mending?.segments ?? report.segments);
  let chosen, others; // the others, as they were when it was chosen

  if (!card.querySelector("[data-other]")) {
    const name = element("span", { class: "name" }, element("span", { class: "muted" }), names.get(null));
    card.querySelector(".timeline ol").append(element("li", { class: "lane", "data-other": true }, name, element("div", { class: "track" })));
  }
  const tracks = new Map([...card.querySelectorAll("li.lane")].map((lane) => [lane.dataset.step ?? null, lane.querySelector(".track")]));
  const place = ({ start, end }) => `--left: ${(100 * start) / length}%; --width: ${(100 * Math.max(end - start, 0)) / length}%`;
  const within = (t) => Math.min(Math.max(t, 0), length);

  function draw() {
    segments.sort((a, b) => a.start - b.start);
    for (const bar of card.querySelectorAll(".track .segment")) bar.remove();
    segments.forEach((segment, index) => {
      const grips = ["start", "end"].map((end) => element("span", { class: "grip", "data-end": end }));
      const attributes = { class: segment === chosen ? "segment chosen" : "segment", style: place(segment), "data-index": index };
      tracks.get(segment.step).append(element("span", attributes, grips));
    });
    list.replaceChildren(...segments.map((each) => element("option", { selected: each === chosen }, `${clock(each.start)} to ${clock(each.end)}: ${names.get(each.step)}`)));
    [stepField.value, startField.value, endField.value] = [chosen?.step ?? "", chosen?.start ?? "", chosen?.end ?? ""];
    for (const field of [list, stepField, startField, endField]) field.disabled = !chosen;
  }

  function choose(segment) {
    chosen = segment;
    others = new Map(segments.filter((each) => each !== chosen).map((each) => [each, { ...each }]));
  }

  /** Two steps cannot share a moment, so a neighbour gives way. It comes back if the chosen one moves off again. */
  function makeRoom() {
    for (const [other, was] of others) {
      Object.assign(other, was);
      if (other.step === null || chosen.step === null || chosen.end <= chosen.start) continue;
      if (other.end <= chosen.start || other.start >= chosen.end) continue;
      const [before, after] = [chosen.start - other.start, other.end - chosen.end];
      if (before > 0 && before >= after) other.end = chosen.start;
      else if (after > 0) other.start = chosen.end;
    }
    draw();
  }

  /** Around `t`, as long as the step usually is; but only the pause there, if that is a fair part of it. */
  function add(step, t) {
    const usual = steps.find(({ id }) => id === step)?.usual_seconds ?? length / (steps.length + 1);
    const done = segments.filter((each) => each.step !== null);
    const from = Math.max(t - usual / 2, ...done.map(({ end }) => end).filter((end) => end <= t));
    const to = Math.min(t + usual / 2, ...done.map(({ start }) => start).filter((start) => start >= t));
    const [start, end] = to - from >= usual / 4 ? [from, to] : [t - usual / 8, t + usual / 8];
    segments.push({ step, start: within(tenths(start)), end: within(tenths(end)) });
    choose(segments.at(-1));
    makeRoom();
  }

  byId("add-segment").onclick = () => {
    const missing = [...report.findings, ...report.unsure].find(({ step }) => step && !segments.some((each) => each.step === step));
    if (missing) add(missing.step, (missing.start + missing.end) / 2);
    else add(chosen?.step ?? steps[0].id, chosen?.end ?? 0);
    stepField.focus();
  };
  byId("remove-segment").onclick = () => {
    if (!chosen) return;
    for (const [other, was] of others) Object.assign(other, was);
    const index = segments.indexOf(chosen);
    segments.splice(index, 1);
    choose(segments[index] ?? segments.at(-1));
    draw();
  };
  byId("play-segment")?.addEventListener("click", () => play(chosen?.start ?? 0));
  list.onchange = () => {
    choose(segments[list.selectedIndex]);
    draw();
  };
  stepField.onchange = () => {
    chosen.step = stepField.value || null;
    makeRoom();
  };
  for (const [field, end] of [[startField, "start"], [endField, "end"]]) {
    field.onchange = () => {
      if (!Number.isNaN(field.valueAsNumber)) chosen[end] = within(field.valueAsNumber);
      makeRoom();
    };
  }

  card.querySelector(".timeline ol").onpointerdown = (down) => {
    const bar = down.target.closest(".segment");
    if (!bar || down.button) return;
    down.preventDefault();
    const [track, end] = [bar.parentElement, down.target.dataset.end];
    if (chosen !== segments[bar.dataset.index]) choose(segments[bar.dataset.index]);
    const [from, was] = [timeAt(track, down), { ...chosen }];
    card.querySelector(".chosen")?.classList.remove("chosen");
    bar.classList.add("chosen");
    bar.setPointerCapture(down.pointerId);
    bar.onpointermove = (move) => {
      const moved = tenths(timeAt(track, move) - from);
      const shift = end ? moved : Math.min(Math.max(moved, -was.start), length - was.end);
      if (!moved && chosen.start === was.start && chosen.end === was.end) return;
      if (end !== "end") chosen.start = within(tenths(Math.min(was.start + shift, end ? was.end - SHORTEST : length)));
      if (end !== "start") chosen.end = within(tenths(Math.max(was.end + shift, end ? was.start + SHORTEST : 0)));
      bar.style = place(chosen);
      [startField.value, endField.value] = [chosen.start, chosen.end];
    };
    bar.onlostpointercapture = () => (chosen.start === was.start && chosen.end === was.end ? draw() : makeRoom());
  };
  for (const [step, track] of tracks) track.onclick = (event) => event.target === track && add(step, timeAt(track, event));

  card.classList.add("mending");
  form.hidden = false;
  choose(segments[0]);
  draw();
  card.scrollIntoView();
  (chosen ? list : byId("add-segment")).focus();
  return new Promise((resolve) => {
    const finish = () => resolve(card.classList.remove("mending"));
    byId("cancel-mending").onclick = finish;
    form.onsubmit = (event) => {
      event.preventDefault();
      save(segments).then(finish, (error) => toast(error.message));
    };
  });
}
