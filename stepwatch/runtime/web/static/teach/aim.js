// The work area, drawn on a picture, beside what the encoder sees of it.
import { act, api, toast } from "../site.js";
import { address, byId, clamp, drag, lesson, pictureIn, takeVideos } from "./lesson.js";

const SMALLEST = 0.06; // of the picture's width or height
const LIVE_MS = 500;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

takeVideos(`${address}/demonstrations/upload`, () => "?stage=aim");
if (byId("canvas")) aim(byId("canvas"));

function aim(canvas) {
  const corners = [...canvas.querySelectorAll(".corner")];
  const moment = byId("moment").querySelector("input");
  const showPicture = pictureIn(byId("picture"), (came) => {
    byId("no-picture").hidden = came;
    if (came) canvas.style.setProperty("--shape", byId("picture").naturalWidth / byId("picture").naturalHeight);
  });
  const showPreview = pictureIn(byId("preview"), (came) => {
    const side = byId("preview").naturalWidth;
    if (came) byId("pixels").textContent = `The work area, squeezed to ${side} × ${side} pixels.`;
  });
  const source = () => byId("source").selectedOptions[0].dataset;
  let area = lesson.area;
  let stored = area;
  let saving = false;

  function refresh(whole = true) {
    const { camera, demonstration } = source();
    const query = new URLSearchParams(demonstration ? { demonstration, t: moment.value } : { camera });
    if (whole) showPicture(`${demonstration ? `/api/demonstrations/${demonstration}/frame` : "/api/picture"}?${query}`);
    for (const share of area) query.append("area", share);
    showPreview(`${address}/preview?${query}`);
  }

  function choose() {
    const { demonstration, duration } = source();
    byId("moment").hidden = !demonstration;
    if (demonstration) Object.assign(moment, { max: duration, value: duration / 2 });
    if (byId("blend")) byId("blend").hidden = byId("taught").hidden = Boolean(demonstration);
    refresh();
  }

  function draw(to = area) {
    area = to.map((share) => Math.round(share * 1000) / 1000);
    const [left, top, right, bottom] = area.map((share) => share * 100);
    byId("area").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    corners.forEach((corner, k) => Object.assign(corner.style, { left: `${k ? right : left}%`, top: `${k ? bottom : top}%` }));
    refresh(false);
  }

  async function save() {
    if (saving) return;
    saving = true;
    try {
      while (String(stored) !== String(area)) stored = (await api("PUT", `${address}/area`, { area })).area;
      const [left, top, right, bottom] = area.map((share) => Math.round(share * 100));
      byId("shares").textContent = `Saved: ${left}% to ${right}% across, ${top}% to ${bottom}% down.`;
    } catch (error) {
      toast(error.message);
      draw(stored);
    }
    saving = false;
  }

  function shareAt(event) {
    const box = canvas.getBoundingClientRect();
    return [clamp((event.clientX - box.left) / box.width, 0, 1), clamp((event.clientY - box.top) / box.height, 0, 1)];
  }

  function moveCorner(k, [x, y]) {
    const [left, top, right, bottom] = area;
    draw(k
      ? [left, top, clamp(x, left + SMALLEST, 1), clamp(y, top + SMALLEST, 1)]
      : [clamp(x, 0, right - SMALLEST), clamp(y, 0, bottom - SMALLEST), right, bottom]);
  }

  if (corners.length) {
    canvas.addEventListener("pointerdown", (down) => {
      const k = corners.indexOf(down.target);
      const [x0, y0] = shareAt(down);
      drag(canvas, down, (event) => {
        const [x, y] = shareAt(event);
        if (k >= 0) moveCorner(k, [x, y]);
        else if (Math.min(Math.abs(x - x0), Math.abs(y - y0)) >= SMALLEST) draw([Math.min(x, x0), Math.min(y, y0), Math.max(x, x0), Math.max(y, y0)]);
      }, save);
    });
    corners.forEach((corner, k) => corner.addEventListener("keydown", (event) => {
      if (!KEYS[event.key]) return;
      event.preventDefault();
      moveCorner(k, KEYS[event.key].map((way, axis) => area[2 * k + axis] + way * (event.shiftKey ? 0.1 : 0.01)));
      save();
    }));
    act(byId("whole"), () => (draw([0, 0, 1, 1]), save()));
  }
  byId("source").addEventListener("change", choose);
  moment.addEventListener("input", () => refresh());
  byId("blend")?.addEventListener("input", (event) => (byId("taught").style.opacity = event.target.value));
  setInterval(() => source().demonstration || document.hidden || refresh(), LIVE_MS);
  choose();
  draw();
}
