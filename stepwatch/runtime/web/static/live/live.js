// The live page: takes the station's news, draws the chosen camera's, and sends commands.

import { act, api, element, path, toast } from "../site.js";
import { draw, part } from "./drawing.js";
import { feed, SILENCE_MS, sleep } from "./feed.js";
import { followPicture } from "./picture.js";
import { announceChanges, offerSound, soundIsOn } from "./sound.js";

const LOOK_MS = 250;
const DOUBLE_TAP_MS = 600; // a button turns into its opposite, so a second tap would take the first back
const BY = "live page";

const first = JSON.parse(part("top").dataset.view);
let news = { views: [first], at: performance.timeOrigin + performance.getEntriesByType("navigation")[0].responseStart };
let camera = first.camera;
let shown;

function show() {
  const fresh = news.views && Math.abs(Date.now() - news.at) < SILENCE_MS;
  const view = (fresh && news.views.find((each) => each.camera === camera)) || null;
  if (JSON.stringify(view) === JSON.stringify(shown)) return;
  draw(view, markButton);
  announceChanges(shown, view);
  shown = view;
}

function take(latest) {
  if (latest.signedOut) return location.reload();
  const names = latest.views?.map((view) => view.camera);
  const offered = [...part("camera").options].map((option) => option.value);
  // The station has come back with other cameras.
  if (names?.length && String(names) !== String(offered)) return location.replace(names.includes(camera) ? location.href : "/live");
  news = latest;
  show();
}

function listen() {
  // Without a shared worker, a tab that nobody sees or hears gives its connection up.
  const alone = () => feed(take, () => !document.hidden || soundIsOn());
  if (!globalThis.SharedWorker) return alone();
  const worker = new SharedWorker("/static/live/shared.js", { type: "module" });
  worker.onerror = alone;
  worker.port.onmessage = ({ data }) => {
    worker.port.postMessage(data.number);
    take(data);
  };
  worker.port.postMessage(0);
}

const send = (command, fields) => api("POST", "/api/commands", { command, camera, ...fields });

function commandButton(button, fields = () => ({})) {
  return act(button, () => Promise.all([send(button.value, fields()), sleep(DOUBLE_TAP_MS)]));
}

// It names its run, so that a tap at the end of one cycle never marks the next.
const markButton = (step) => commandButton(element("button", { type: "button" }), () => ({ step, run: shown.run, by: BY }));

async function keepAwake() {
  if (!document.hidden) await navigator.wakeLock?.request("screen").catch(() => null); // a low battery may forbid it
}

commandButton(part("go"));
part("camera").addEventListener("change", ({ target }) => {
  camera = target.value;
  history.replaceState(null, "", path`/live?camera=${camera}`);
  part("picture").hidden = true;
  show();
});
part("choice").addEventListener("change", async ({ target }) => {
  target.ariaBusy = "true";
  await send("choose", { procedure: target.value || null }).catch((error) => toast(error.message));
  await sleep(DOUBLE_TAP_MS);
  target.ariaBusy = null;
  draw(shown, markButton); // a choice that was refused is put back
});
document.addEventListener("visibilitychange", () => (show(), keepAwake()));
offerSound(part("sound"), part("allow"));
show();
setInterval(show, LOOK_MS);
listen();
followPicture(part("picture"), part("blank"), () => (shown?.picture ? camera : null));
keepAwake();
