import { path } from "../site.js";
import { byId, takeVideos } from "./lesson.js";

takeVideos(byId("trial")?.dataset.upload, ({ run }) => path`/runs/${run}`);
