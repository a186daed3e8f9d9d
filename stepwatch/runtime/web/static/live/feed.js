// The one connection to the station, which is made anew whenever it breaks or goes silent.

export const SILENCE_MS = 4000; // the station speaks at least once a second
const RETRY_MS = 1000;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls `tell` with the views of all cameras and the time when they were known to be true, or with no views. */
export async function feed(tell, wanted = () => true) {
  for (;;) {
    const status = wanted() ? await listen(tell, wanted) : null;
    tell({ views: null, signedOut: status === 401 });
    await sleep(RETRY_MS);
  }
}

async function listen(tell, wanted) {
  const connection = new AbortController();
  const watch = () => setTimeout(() => connection.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const response = await fetch("/api/live/stream", { signal: connection.signal, cache: "no-store" });
    if (!response.ok) return response.status;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const views = new Map();
    for (let rest = "", piece; wanted() && !(piece = await reader.read()).done; ) {
      const messages = (rest + piece.value).split("\n\n");
      rest = messages.pop();
      for (const message of messages) {
        for (const view of JSON.parse(message.slice("data: ".length))) views.set(view.camera, view);
      }
      if (!messages.length) continue;
      clearTimeout(watchdog);
      watchdog = watch();
      tell({ views: [...views.values()], at: Date.now() });
    }
  } catch {
    // However it broke, the page says so and it is tried again.
  } finally {
    clearTimeout(watchdog);
    connection.abort();
  }
}
