// Ticks for comparing. They outlast a change of page or filter, so that runs from different days can be compared.

import { act } from "../site.js";

const KEY = "stepwatch-ticked";

function watch(form) {
  const ticked = new Map(JSON.parse(sessionStorage.getItem(KEY))); // each run's procedure
  const boxes = [...form.querySelectorAll("input[name=run]")];
  const words = form.querySelector("[role=status]");
  const invitation = words.textContent;

  function obstacle() {
    if (new Set(ticked.values()).size > 1) return "Only runs of one procedure can be compared";
    return ticked.size < 2 || ticked.size > form.dataset.most ? invitation : null;
  }

  function show() {
    sessionStorage.setItem(KEY, JSON.stringify([...ticked]));
    for (const box of boxes) box.checked = ticked.has(box.value);
    const elsewhere = ticked.size - boxes.filter((box) => box.checked).length;
    const count = ticked.size && `${ticked.size} ticked${elsewhere ? `, ${elsewhere} on other pages` : ""}`;
    words.textContent = [count, obstacle()].filter(Boolean).join(". ");
    form.querySelector("[type=reset]").hidden = !ticked.size;
  }

  form.addEventListener("change", ({ target }) => {
    if (target.checked) ticked.set(target.value, target.dataset.procedure);
    else ticked.delete(target.value);
    show();
  });
  form.addEventListener("reset", () => {
    ticked.clear();
    show();
    boxes[0]?.focus();
  });
  act(form, () => {
    if (obstacle()) throw new Error(obstacle());
    sessionStorage.removeItem(KEY);
    location.assign(`/compare?${new URLSearchParams([...ticked.keys()].map((run) => ["run", run]))}`);
  });
  addEventListener("pageshow", show); // after the browser has put back its own idea of the ticks
}

document.querySelectorAll("form.ticking").forEach(watch);
