// The list of steps to edit.
import { act, api, element } from "../site.js";
import { address, byId, go, lesson, setUnsaved } from "./lesson.js";
import { remarksOn, showUnderstood } from "./pasting.js";

const list = byId("rows");
const steps = lesson.steps.map((step) => ({ ...step, given: step.order, remarks: remarksOn(step, lesson.steps) }));
let changed = false;

function touch() {
  setUnsaved((changed = true));
  byId("saved").textContent = "Not saved yet";
}

/** Draws the list, and puts the keyboard on one control of one step. */
function draw(focused, role) {
  list.replaceChildren(...steps.map(row));
  if (!focused) return;
  touch();
  const own = list.children[steps.indexOf(focused)];
  (own.querySelector(`[data-role="${role}"]:enabled`) ?? own.querySelector("input")).focus();
}

function row(step, index) {
  const name = `step ${index + 1}`;
  const text = element("input", { value: step.text, "aria-label": `Text of ${name}`, required: true });
  text.addEventListener("input", () => (step.text = text.value));
  const box = (words, checked, set) => {
    const input = element("input", { type: "checkbox", checked, "aria-label": `${words}: ${name}` });
    input.addEventListener("change", () => set(input.checked));
    return element("label", { class: "row" }, input, words);
  };
  const button = (role, sign, label, disabled, action) =>
    act(element("button", { type: "button", "data-role": role, "aria-label": label, title: label, disabled }, sign), action);
  const move = (by, role) => () => {
    steps.splice(index + by, 0, ...steps.splice(index, 1));
    draw(step, role);
  };
  const remove = () => {
    steps.splice(index, 1);
    draw(steps[Math.min(index, steps.length - 1)], "remove");
  };
  return element("li", {},
    element("span", { class: "count", "aria-hidden": "true" }, String(index + 1)),
    text,
    element("div", { class: "moves" },
      button("up", "↑", `Move ${name} up`, index === 0, move(-1, "up")),
      button("down", "↓", `Move ${name} down`, index === steps.length - 1, move(1, "down")),
      button("remove", "✕", `Remove ${name}`, steps.length === 1, remove)),
    element("div", { class: "row ways" },
      box("Optional", step.optional, (on) => (step.optional = on)),
      index > 0 && box("Any order with the step above", step.order === "any", (on) => (step.order = on ? "any" : step.given === "own" ? "own" : "next")),
      element("span", { class: "muted small" }, step.remarks.join(" · "))));
}

const save = () => api("PUT", `${address}/steps`, {
  name: byId("name").value,
  stamp: lesson.stamp,
  steps: steps.map(({ id, text, optional, order }) => ({ id, text, optional, order })),
});

draw();
byId("editor").addEventListener("input", touch);
act(byId("editor"), async () => (await save(), go()));
act(byId("add"), () => {
  steps.push({ id: null, text: "", optional: false, order: "next", remarks: [] });
  draw(steps.at(-1));
});
for (const link of document.querySelectorAll(".stages a, #onward")) {
  act(link, async () => {
    if (changed) await save();
    go(link.href);
  });
}

showUnderstood(byId("pasted"), byId("understood"));
act(byId("replace"), async () => (await api("PUT", `${address}/text`, { text: byId("pasted").value }), go()));
