// A browser allows six connections to a host, so all its live tabs share one, in this worker.
// A tab gets the news only when it asks, so nothing piles up for one that is frozen or closed.

import { feed } from "./feed.js";

const waiting = new Set();
let latest = { number: 0 };

feed((news) => {
  latest = { ...news, number: latest.number + 1 };
  for (const port of waiting) port.postMessage(latest);
  waiting.clear();
});

self.onconnect = ({ ports: [port] }) => {
  port.onmessage = ({ data: heard }) => (heard < latest.number ? port.postMessage(latest) : waiting.add(port));
};
