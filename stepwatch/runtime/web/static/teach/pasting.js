// Shows pasted steps as they are understood.
import { api, element } from "../site.js";

const PAUSE_MS = 350;
const ONLY_ONE = "That is one step. Put each further one on a line of its own.";

/** What a step has beside its text, in words. */
export function remarksOn(step, steps) {
  const named = step.after.map((id) => `“${steps.find((other) => other.id === id)?.text}”`).join(" and ");
  return [...(step.order === "own" ? [named ? `after ${named}` : "at any time"] : []), ...step.also];
}

function listed(step, _, steps) {
  const words = [step.optional && "optional", step.order === "any" && "any order with the step above", ...remarksOn(step, steps)];
  return element("li", {}, step.text, " ", element("span", { class: "muted small" }, words.filter(Boolean).join(" · ")));
}

export function showUnderstood(box, place) {
  const empty = [...place.children];
  let timer;
  async function show() {
    const text = box.value;
    const shown = !text.trim() ? empty : await api("POST", "/api/steps", { text }).then(
      ({ steps, remarks }) => [
        element("ol", {}, steps.map(listed)),
        element("ul", { class: "muted small remarks" }, [...(steps.length > 1 ? [] : [ONLY_ONE]), ...remarks].map((remark) => element("li", {}, remark))),
      ],
      (error) => [element("p", { class: "notice doubt sentence" }, error.message)],
    );
    if (text === box.value) place.replaceChildren(...shown);
  }
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(show, PAUSE_MS);
  });
  show(); // a browser keeps the text over a reload
}
