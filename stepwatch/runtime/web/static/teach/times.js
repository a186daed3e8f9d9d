// A demonstration's step times, one lane each, with the frame at the handle that is being moved.
import { act, api, clock, element } from "../site.js";
import { address, byId, clamp, drag, go, lesson, pictureIn, setUnsaved } from "./lesson.js";

const FRAME = 0.25; // seconds
const KEYS = { ArrowLeft: -FRAME, ArrowDown: -FRAME, ArrowRight: FRAME, ArrowUp: FRAME, PageDown: -5, PageUp: 5, Home: -Infinity, End: Infinity };
const SIDES = ["start", "end"];

const textOf = (id) => lesson.steps.find((step) => step.id === id).text;
const stepOptions = (chosen) => lesson.steps.map(({ id, text }) => element("option", { value: id, selected: id === chosen }, text));

export function editTimes({ id, duration, segments }) {
  const lanes = byId("lanes");
  const scrub = byId("scrub");
  const showFrame = pictureIn(byId("frame"));
  const percent = (t) => `${(100 * t) / duration}%`;
  let now = 0;
  let player;
  const given = JSON.stringify(segments);
  const untimed = () => lesson.steps.filter((step) => step.owed && !segments.some((one) => one.step === step.id));
  const quoted = (steps) => steps.map(({ text }) => `“${text}”`).join(", ");

  function show(t, words) {
    scrub.value = now = t;
    lanes.style.setProperty("--now", percent(t));
    const within = segments.find(({ start, end }) => start <= t && t < end);
    byId("caption").replaceChildren(element("b", {}, clock(t)), " ", words ?? (within ? textOf(within.step) : "Between steps"));
    showFrame(`/api/demonstrations/${id}/frame?t=${t}`);
  }

  function play(on, until = duration) {
    clearInterval(player);
    byId("play").ariaPressed = String(on);
    if (!on) return;
    if (now + FRAME >= duration) now = 0;
    player = setInterval(() => (now + FRAME < until ? show(now + FRAME) : play(false)), FRAME * 1000);
  }

  /** A boundary pushes its neighbour's along, but never swallows a step. */
  function move(segment, side, to) {
    const index = segments.indexOf(segment);
    const [before, after] = [segments[index - 1], segments[index + 1]];
    to = Math.round(to / FRAME) * FRAME;
    if (side === "start") {
      segment.start = clamp(to, before ? before.start + FRAME : 0, Math.max(segment.end - FRAME, segment.start));
      if (before) before.end = Math.min(before.end, segment.start);
    } else {
      segment.end = clamp(to, Math.min(segment.start + FRAME, segment.end), after ? Math.max(after.end - FRAME, segment.end) : duration);
      if (after) after.start = Math.max(after.start, segment.end);
    }
    setUnsaved(true);
    place();
  }

  function handle(segment, side) {
    const made = element("span", { class: `handle ${side}`, role: "slider", tabindex: 0, "aria-valuemin": 0, "aria-valuemax": duration });
    const look = () => (play(false), show(segment[side], made.ariaLabel));
    made.addEventListener("focus", look);
    made.addEventListener("keydown", (event) => {
      if (!(event.key in KEYS)) return;
      event.preventDefault();
      move(segment, side, segment[side] + KEYS[event.key] * (event.shiftKey ? 4 : 1));
      look();
    });
    made.addEventListener("pointerdown", (down) => {
      const [from, width] = [segment[side], made.parentElement.clientWidth];
      made.focus({ preventScroll: true });
      drag(made, down, (event) => (move(segment, side, from + ((event.clientX - down.clientX) / width) * duration), look()));
    });
    return made;
  }

  function lane(segment, index) {
    const choice = element("select", { "aria-label": `The step in place ${index + 1}` }, stepOptions(segment.step));
    choice.addEventListener("change", () => ((segment.step = choice.value), setUnsaved(true), place()));
    const remove = act(element("button", { type: "button", "aria-label": `Remove the time in place ${index + 1}`, title: "Remove" }, "✕"), () => {
      segments.splice(index, 1);
      setUnsaved(true);
      draw();
      byId("unplaced").focus();
    });
    const track = element("div", { class: "track" }, element("span", { class: "span" }), SIDES.map((side) => handle(segment, side)));
    const middle = element("button", { type: "button", class: "middle", "aria-label": `Play the step in place ${index + 1}`, title: "Play this step" }, element("img", { alt: "", loading: "lazy" }));
    act(middle, () => (show(segment.start), play(true, segment.end)));
    return element("li", {}, middle, choice, element("span", { class: "when muted small" }), remove, track);
  }

  function place() {
    segments.forEach((segment, index) => {
      const own = lanes.children[index];
      own.querySelector(".when").textContent = `${clock(segment.start)} to ${clock(segment.end)}`;
      const [still, source] = [own.querySelector("img"), `/api/demonstrations/${id}/frame?t=${Math.round(segment.start + segment.end) / 2}`];
      if (still.getAttribute("src") !== source) still.src = source;
      for (const side of SIDES) {
        own.style.setProperty(`--${side}`, percent(segment[side]));
        const ariaLabel = `${side === "start" ? "Start" : "End"} of ${textOf(segment.step)}`;
        Object.assign(own.querySelector(`.${side}`), { ariaLabel, ariaValueNow: segment[side], ariaValueText: clock(segment[side]) });
      }
    });
    byId("untimed").hidden = !untimed().length;
    byId("untimed").textContent = `No time yet: ${quoted(untimed())}. If it is done in this video, go to its start and add it.`;
  }

  function draw() {
    lanes.replaceChildren(...segments.map(lane));
    byId("unplaced").replaceChildren(...stepOptions(lesson.steps.find((step) => step.watched && !segments.some((one) => one.step === step.id))?.id));
    place();
  }

  /** From this moment until the next step, or in place of the rest of the step that it falls in. */
  function add() {
    const start = Math.min(now, duration - FRAME);
    const within = segments.find((one) => one.start <= start && start < one.end);
    if (within?.start === start) throw new Error("another step starts at this very moment; choose a moment beside it");
    const added = { step: byId("unplaced").value, start, end: within?.end ?? segments.find((one) => one.start > start)?.start ?? duration };
    if (within) within.end = start;
    segments.push(added);
    segments.sort((one, other) => one.start - other.start);
    setUnsaved(true);
    draw();
    lanes.children[segments.indexOf(added)].querySelector(".end").focus();
  }

  scrub.addEventListener("input", () => (play(false), show(Number(scrub.value))));
  act(byId("play"), () => play(byId("play").ariaPressed !== "true"));
  act(byId("place"), add);
  act(byId("check"), async () => {
    if (untimed().length && !confirm(`No time is given for ${quoted(untimed())}. Teach it as left out in this video?`)) return;
    await api("PUT", `/api/demonstrations/${id}/segments`, { segments });
    // What was wrong here is likely wrong in the others too, and these times now guide theirs.
    const others = lesson.demonstrations.some((one) => one.id !== id && one.origin === "video" && !one.checked);
    if (others && JSON.stringify(segments) !== given) await api("POST", `${address}/proposals`).catch(() => {});
    go("?stage=demonstrations#times");
  });
  draw();
  show(segments[0]?.start ?? 0);
}
