import { act, api } from "../site.js";
import { showUnderstood } from "./pasting.js";

const pasted = document.getElementById("pasted");
showUnderstood(pasted, document.getElementById("understood"));
act(document.getElementById("start"), async () => {
  const lesson = await api("POST", "/api/lessons", { text: pasted.value, name: document.getElementById("name").value });
  location.assign(`/teach/${lesson.id}?stage=steps`);
});
