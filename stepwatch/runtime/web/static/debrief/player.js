// Plays a moment of the run: anything with `data-play`, or any place on the timeline.
import { clock } from "../site.js";

const STOPS = ".timeline :is(.segment[data-play], .flag a)";
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const UNPLAYABLE = "This browser cannot play the video's format. It plays H.264 in MP4; a video player may open the file itself.";

const player = document.getElementById("player");
const video = player?.querySelector("video");
const length = () => Number(document.querySelector(".timeline").dataset.length);
let opener, wanted, offset; // `offset` is the video's time at which the run begins

/** The second of the run that lies under a pointer. */
export function timeAt(track, { clientX }) {
  const { left, width } = track.getBoundingClientRect();
  return Math.min(Math.max((clientX - left) / width, 0), 1) * length();
}

/** The timeline is one stop for Tab, and the arrow keys move within it. */
export function makeReachable() {
  if (!document.querySelector(".timeline [tabindex='0']")) document.querySelector(STOPS)?.setAttribute("tabindex", 0);
}

export function play(t) {
  if (!player.contains(document.activeElement)) opener = document.activeElement;
  player.hidden = false;
  wanted = t;
  if (offset === undefined || video.error) {
    video.preload = "auto";
    return video.load(); // `loadeddata` comes back here
  }
  video.currentTime = offset + t;
  video.play().catch(() => {}); // the `error` event tells, and a later click may cut this one short
}

function complain(sentence) {
  const notice = player.querySelector(".notice");
  notice.textContent = sentence;
  [notice.hidden, video.hidden] = [!sentence, Boolean(sentence)];
  if (sentence) video.pause();
}

function close() {
  video.pause();
  if (player.contains(document.activeElement)) opener?.focus();
  player.hidden = true;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && player && !player.hidden) return close();
  if (!event.target.matches(STOPS) || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key in ARROWS) {
    const stops = [...document.querySelectorAll(STOPS)];
    const next = stops[stops.indexOf(event.target) + ARROWS[event.key]] ?? event.target;
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  } else if (event.key === "Enter" || event.key === " ") event.target.click();
  else return;
  event.preventDefault();
});

if (player) {
  document.addEventListener("click", (event) => {
    const moment = event.target.closest("[data-play]");
    const track = !event.target.closest("a, .mending") && event.target.closest("li.lane .track");
    if (!moment && !track) return;
    event.preventDefault();
    play(moment ? Number(moment.dataset.play) : timeAt(track, event));
  });
  document.getElementById("close-player").addEventListener("click", close);
  video.addEventListener("timeupdate", () => {
    const t = video.currentTime - offset || 0;
    document.getElementById("player-time").textContent = clock(t);
    if (document.querySelector(".timeline")) player.parentElement.style.setProperty("--played", `${100 * Math.min(Math.max(t / length(), 0), 1)}%`);
  });
  video.addEventListener("loadeddata", () => {
    // An MP4 that was cut from another may not begin at zero, and a cycle begins somewhere within its file.
    offset = video.currentTime + Number(player.dataset.start);
    if (!player.hidden) play(wanted);
  });
  video.addEventListener("emptied", () => (offset = undefined));
  // With a picture that it cannot decode, a browser plays the sound alone, and reports no error.
  video.addEventListener("playing", () => complain(video.videoWidth ? "" : UNPLAYABLE));
  video.addEventListener("error", async () => {
    const answer = await fetch(video.src, { headers: { Range: "bytes=0-0" } }).catch(() => null);
    const refusal = answer?.ok ? null : await answer?.json().catch(() => null);
    complain(answer?.ok ? UNPLAYABLE : `The video cannot be played: ${refusal?.error ?? "stepwatch does not answer"}.`);
  });
}
