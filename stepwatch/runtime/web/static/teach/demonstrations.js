import { clock } from "../site.js";
import { address, byId, lesson, pictureIn, takeVideos } from "./lesson.js";
import { editTimes } from "./times.js";

const LIVE_MS = 400;

takeVideos(`${address}/demonstrations/upload`, () => "?stage=demonstrations#times");
if (byId("times")) editTimes(lesson.demonstrations.find(({ id }) => id === Number(byId("times").dataset.demonstration)));
if (lesson.recording) {
  const { camera, seconds } = lesson.recording;
  const show = pictureIn(byId("filmed"));
  setInterval(() => {
    byId("filmed-for").textContent = clock(seconds + performance.now() / 1000).slice(0, -2);
    show(`/api/picture?${new URLSearchParams({ camera })}`);
  }, LIVE_MS);
}
