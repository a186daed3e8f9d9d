// What every page shares: calls to the API, messages, tasks, and elements made from text alone.

const TOAST_MS = 10000;
const POLL_MS = 400;

/** A tag for addresses, which escapes each value: path`/api/runs/${run}`. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Gives the answer's JSON, or throws the refusal's sentence. */
export async function api(method, address, body) {
  const sent = body === undefined ? {} : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(address, { method, ...sent }).catch(() => {
    throw new Error("stepwatch does not answer; it may have been stopped");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new Error(answer?.error ?? `stepwatch answered with status ${response.status}`);
  return answer;
}

/** Children are elements or text, and never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

let toastTimer;
export function toast(sentence, tone = "bad") {
  const box = document.getElementById("toast");
  box.replaceChildren(element("p", { class: `notice sentence ${tone}` }, sentence));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), TOAST_MS);
}

/** Runs `action` on a click, or on a form's submission: once at a time, with a refusal shown. */
export function act(control, action) {
  control.addEventListener(control instanceof HTMLFormElement ? "submit" : "click", async (event) => {
    event.preventDefault();
    if (control.ariaBusy === "true") return;
    control.ariaBusy = "true"; // `disabled` would take the keyboard's place away
    try {
      await action(event);
    } catch (error) {
      toast(error.message);
    } finally {
      control.ariaBusy = null;
    }
  });
  return control;
}

/** Shows a task's progress in `place`, with a way to cancel it, and gives its result. */
export async function awaitTask(task, place) {
  const address = path`/api/tasks/${task.id}`;
  const bar = element("progress", { "aria-label": "Progress" });
  const words = element("span", { role: "status" });
  const cancel = act(element("button", { type: "button" }, "Cancel"), () => api("DELETE", address));
  place.replaceChildren(element("div", { class: "task" }, bar, words, cancel));
  try {
    while (task.state === "waiting" || task.state === "running") {
      const doing = task.state === "waiting" ? "Waiting for its turn" : task.doing || "Starting";
      if (words.textContent !== doing) words.textContent = doing;
      if (task.share == null) bar.removeAttribute("value");
      else bar.value = task.share;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      task = await api("GET", address);
    }
  } finally {
    place.replaceChildren();
  }
  if (task.state !== "done") throw new Error(task.error ?? "It was cancelled");
  return task.result;
}

export function clock(seconds) {
  const tenths = Math.round(Math.max(seconds, 0) * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time[datetime]")) {
    const date = new Date(time.dateTime);
    if (!Number.isNaN(date.getTime())) time.textContent = dates.format(date);
  }
}

showLocalTimes(document);
