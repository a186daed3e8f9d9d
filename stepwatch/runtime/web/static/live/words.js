// What the live page says. Each state has words of its own, so that colour is never the only difference.

const VERDICTS = { conforms: ["good", "Conforms"], deviated: ["bad", "Deviated"], inconclusive: ["doubt", "Inconclusive"] };
export const NOTICES = {
  raised: ["bad", "Warning"],
  reminder: ["doubt", "Reminder"],
  withdrawn: ["plain", "Withdrawn: this no longer stands"],
  corrected: ["good", "Put right"],
};
export const STEP_STATES = { done: "Done", now: "Now", next: "May come next", later: "Later" };

const SIGHTS = {
  dark: ["It is too dark to see", "No step is called skipped meanwhile."],
  covered: ["The lens seems covered", "No step is called skipped meanwhile."],
  unfamiliar: ["This is not the taught view", "The camera may have moved. The Teach page helps to aim it again."],
  frozen: ["The picture has frozen", "No step is called skipped meanwhile."],
  missing: ["No pictures are coming", "The station is waiting for the camera."],
};
const STANDSTILLS = {
  connecting: ["plain", "Connecting", "Waiting for the camera", "Its first picture has not come yet."],
  lost: ["doubt", "Camera lost", "The camera is lost", "The station keeps trying, and goes on by itself when it is back."],
  ended: ["plain", "Ended", "The file has ended", "This camera plays a file, and there is no more of it."],
  paused: ["plain", "Paused", "Paused", "The station is not following the work."],
  recording: ["active", "Recording", "Recording a demonstration", "No run begins meanwhile. The Teach page ends the recording."],
};
const OFFLINE = ["doubt", "No connection", "The connection is lost", "The station does not answer. This page goes on by itself when it does."];

const standstill = ([tone, badge, headline, detail]) => ({ tone, badge, eyebrow: "Not following", headline, detail, following: false });

/** What matters most about a view, which is null while the connection is lost. */
export function situation(view) {
  if (!view) return standstill(OFFLINE);
  if (view.state in STANDSTILLS) return standstill(STANDSTILLS[view.state]);
  if (view.sight in SIGHTS) return standstill(["doubt", "Cannot see", ...SIGHTS[view.sight]]);
  if (!view.procedures.length) {
    return standstill(["plain", "No procedure", "Nothing to follow yet", "Show this camera a procedure, and switch it on."]);
  }
  if (!view.run) return { tone: "plain", badge: "Ready", eyebrow: "No run", headline: "Ready to begin", following: true };
  const place = view.steps.findIndex((step) => step.state === "now");
  const running = { tone: "active", badge: "Following", following: true };
  if (place >= 0) return { ...running, eyebrow: `Now · step ${place + 1} of ${view.steps.length}`, headline: view.steps[place].text };
  const headline = view.steps.every((step) => step.done) ? "Every step is done" : "No step under way";
  return { ...running, eyebrow: "Now", headline, quiet: true };
}

/** A tone and words for the last run, as the review has left it. */
export function verdictOf({ verdict, after_review: review, shadow }) {
  if (review === "cleared" && verdict === "deviated") return ["good", "Cleared in review"];
  if (review === "upheld" && verdict !== "deviated") return ["bad", "Mistake found in review"];
  return VERDICTS[verdict] ?? ["plain", shadow ? "Not shown in shadow mode" : "Being debriefed"];
}

export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
