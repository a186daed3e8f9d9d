// Tones and speech. Only a voice of this device is used, since any other would send the words to a server.

import { verdictOf } from "./words.js";

const REMEMBERED = "stepwatch-sound";
const TUNES = { warning: [880, 660, 880, 660], notice: [660, 660], good: [523, 784] }; // in hertz
const NOTE_SECONDS = 0.16;

let mode = "off";
let audio;

function localVoice() {
  const voices = (globalThis.speechSynthesis?.getVoices() ?? []).filter((voice) => voice.localService);
  return voices.find((voice) => voice.lang.startsWith("en")) ?? voices[0];
}

/** A browser stays silent until the page has been touched, and `allow` shows for that long. */
export function offerSound(select, allow) {
  const showAllow = () => (allow.hidden = mode === "off" || audio.state === "running");
  const take = () => {
    mode = select.value;
    if (mode !== "off") (audio ??= Object.assign(new AudioContext(), { onstatechange: showAllow })).resume();
    if (mode !== "speech") globalThis.speechSynthesis?.cancel();
    showAllow();
  };
  const nameSpeech = () => {
    select.querySelector("[value=speech]").textContent = localVoice() ? "Speech" : "Speech (no voice here)";
  };
  select.value = localStorage.getItem(REMEMBERED) ?? "off";
  select.addEventListener("change", () => {
    localStorage.setItem(REMEMBERED, select.value);
    take();
    announce("good", "Speech is on.");
  });
  document.addEventListener("click", () => audio?.resume());
  globalThis.speechSynthesis?.addEventListener("voiceschanged", nameSpeech);
  nameSpeech();
  take();
}

export const soundIsOn = () => mode !== "off";

/** `before` and `view` are of one camera, and null while the connection is lost. */
export function announceChanges(before, view) {
  if (before && !view) announce("notice", "The connection is lost.");
  if (!before || !view || before.camera !== view.camera) return;
  const known = new Map(before.run === view.run ? before.notices.map((notice) => [notice.id, notice.state]) : []);
  const fresh = view.notices.filter((notice) => known.get(notice.id) !== notice.state);
  const [last, earlier] = [view.last_run, before.last_run];
  const now = (of) => of.steps.find((step) => step.state === "now")?.id;
  const next = view.steps.filter((step) => step.state === "next");
  // The newest warning matters more than what is still being said.
  if (fresh.length) globalThis.speechSynthesis?.cancel();
  for (const { state, sentence } of fresh) {
    if (state === "withdrawn") announce("good", "A warning is withdrawn.");
    else if (state === "corrected") announce("good", "That is put right.");
    else announce(state === "raised" ? "warning" : "notice", sentence);
  }
  if (last?.verdict && (last.run !== earlier?.run || last.verdict !== earlier.verdict)) {
    const [tone, words] = verdictOf(last);
    announce({ good: "good", bad: "warning" }[tone] ?? "notice", `Last run: ${words}.`);
  }
  if (view.state === "lost" && before.state !== "lost") announce("notice", "The camera is lost.");
  const silent = !globalThis.speechSynthesis?.speaking;
  if (now(view) && now(view) !== now(before) && next.length === 1 && silent) announce(null, `Next: ${next[0].text}`);
}

function announce(tune, words) {
  if (mode === "off") return;
  if (tune && audio.state === "running") TUNES[tune].forEach(play); // or they would all sound at the first touch
  const voice = mode === "speech" && localVoice();
  if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { voice, lang: voice.lang }));
}

function play(frequency, place) {
  const start = audio.currentTime + place * NOTE_SECONDS;
  const [note, volume] = [new OscillatorNode(audio, { frequency, type: "triangle" }), new GainNode(audio)];
  volume.gain.setValueAtTime(0.5, start).exponentialRampToValueAtTime(0.01, start + NOTE_SECONDS);
  note.connect(volume).connect(audio.destination);
  note.start(start);
  note.stop(start + NOTE_SECONDS);
}
