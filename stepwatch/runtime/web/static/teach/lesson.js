// What every stage of a lesson shares: its data, its task, uploads, and buttons that make one request.
import { act, api, awaitTask, element, toast } from "../site.js";

export const byId = (id) => document.getElementById(id);
export const lesson = JSON.parse(byId("lesson").dataset.lesson);
export const address = `/api/lessons/${lesson.id}`;

const progress = byId("progress");
const here = new URL(location.href);
if (!here.searchParams.has("stage")) { // so that a reload stays at this stage
  here.search = document.querySelector(".stages [aria-current]").search;
  history.replaceState(null, "", here);
}

let unsaved = false;
let sending = false; // videos that were picked have yet to arrive
export const setUnsaved = (value) => (unsaved = value);
const mayLeave = () => !(unsaved || sending) || confirm(`Go on, and lose the ${unsaved ? "changes that are not saved" : "videos that are not sent yet"}?`);
addEventListener("beforeunload", (event) => (unsaved || sending) && event.preventDefault());

/** Loads the page again, or another. */
export function go(to = location.href) {
  unsaved = sending = false;
  const target = new URL(to, location.href);
  if (target.pathname + target.search !== location.pathname + location.search) return location.assign(target);
  history.replaceState(null, "", target);
  location.reload();
}

/** Gives the task's result, or null. The page tells of a failure once it is loaded again. */
async function watch(task) {
  progress.scrollIntoView({ block: "nearest" });
  return awaitTask(task, progress).catch(() => null);
}

for (const button of document.querySelectorAll("[data-request]")) {
  const { request, body, confirm: question, then } = button.dataset;
  act(button, async () => {
    if (question ? !confirm(question) : !mayLeave()) return;
    await api(...request.split(" "), body && JSON.parse(body));
    go(then); // that page follows any task that this began
  });
}

function upload(to, file, more) {
  const request = new XMLHttpRequest(); // `fetch` does not tell how much it has sent
  const bar = element("progress", { "aria-label": "Progress", value: 0 });
  const cancel = act(element("button", { type: "button" }, "Cancel"), () => request.abort());
  progress.replaceChildren(element("div", { class: "task" }, bar, element("span", { role: "status" }, `Sending ${file.name}${more ? `, and then ${more} more` : ""}`), cancel));
  progress.scrollIntoView({ block: "nearest" });
  return new Promise((resolve, reject) => {
    request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
    request.onloadend = () => {
      progress.replaceChildren();
      if (request.status === 202) resolve(request.response);
      else reject(new Error(request.response?.error ?? `The upload of ${file.name} was stopped, and nothing of it was kept`));
    };
    request.open("POST", `${to}?${new URLSearchParams({ name: file.name.slice(-200) })}`);
    request.responseType = "json";
    request.send(file);
  });
}

const notSent = (files) => (files.length ? `Not sent: ${files.map(({ name }) => name).join(", ")}.` : "");

/** Sends the videos that are picked, one after another. `next` gives the address to go to, from the last result. */
export function takeVideos(to, next) {
  let busy = false;
  for (const input of document.querySelectorAll(".picker input")) {
    input.addEventListener("change", async () => {
      const files = [...input.files];
      input.value = "";
      if (busy) return toast("Wait until the video that is on its way is done");
      if (!files.length || !mayLeave()) return;
      let result;
      busy = true;
      try {
        while (files.length) {
          const file = files.shift();
          if (file.size > input.dataset.largest) throw new Error(`${file.name} is larger than the limit of ${input.dataset.largest / 1e9} GB`);
          sending = true;
          const task = await upload(to, file, files.length);
          sending = files.length > 0;
          if (!(result = await watch(task))) break;
        }
        if (files.length) sessionStorage.setItem("refusal", notSent(files));
        go(result ? next(result) : undefined);
      } catch (error) {
        const refusal = `${error.message}. ${notSent(files)}`;
        if (result) sessionStorage.setItem("refusal", refusal), go(next(result));
        else toast(refusal);
      }
      busy = sending = false;
    });
  }
}

/** Loads pictures one at a time, and of those asked for meanwhile only the last. `onLoaded` hears if each came. */
export function pictureIn(image, onLoaded = () => {}) {
  let wanted;
  let loading = false;
  return async (source) => {
    wanted = source;
    if (loading) return;
    loading = true;
    for (let shown; shown !== wanted; ) {
      const response = await fetch((shown = wanted)).catch(() => null);
      const blob = response?.ok && (await response.blob().catch(() => null));
      if (blob) {
        const old = image.src;
        image.src = URL.createObjectURL(blob);
        image.dataset.source = shown;
        await image.decode().catch(() => {});
        URL.revokeObjectURL(old);
      }
      onLoaded(Boolean(blob));
    }
    loading = false;
  };
}

/** Calls `move` as a pointer that went down on `target` moves, and `end` when it lifts. */
export function drag(target, down, move, end = () => {}) {
  const over = new AbortController();
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", move, { signal: over.signal });
  target.addEventListener("lostpointercapture", () => (over.abort(), end()), { signal: over.signal });
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

if (sessionStorage.getItem("refusal")) toast(sessionStorage.getItem("refusal"));
sessionStorage.removeItem("refusal");

if (["waiting", "running"].includes(lesson.task?.state)) {
  watch(lesson.task).then((result) => {
    if (unsaved) toast("The task is over. Save your changes to see its result.", "active");
    else go(result?.run && `/runs/${encodeURIComponent(result.run)}`);
  });
}
