// Keeps the camera's picture fresh, one request at a time, and shows none that has grown old.

import { path } from "../site.js";
import { sleep } from "./feed.js";

const TURN_MS = 250; // a camera's usual pace
const REST_MS = 50;
const PATIENCE_MS = 3000;

/** `wanted` gives the camera's name while it has pictures. */
export async function followPicture(image, blank, wanted) {
  let tag = "";
  for (;;) {
    const camera = document.hidden ? null : wanted();
    const asked = Date.now();
    try {
      tag = camera === null ? "" : await load(image, camera, tag);
    } catch {
      tag = "";
    }
    const took = Date.now() - asked;
    const stale = !tag || camera !== wanted() || took > PATIENCE_MS;
    image.toggleAttribute("hidden", stale);
    blank.toggleAttribute("hidden", !stale);
    await sleep(Math.min(Math.max(TURN_MS - took, REST_MS), TURN_MS));
  }
}

async function load(image, camera, tag) {
  const options = { headers: { "If-None-Match": tag }, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(path`/api/picture?camera=${camera}`, options);
  if (response.status === 304) return tag;
  if (!response.ok) return "";
  const old = image.src;
  image.src = URL.createObjectURL(await response.blob());
  await image.decode().finally(() => URL.revokeObjectURL(old));
  return response.headers.get("ETag");
}
