// Asks the VLM to put the differences into words, and shows them as a model's words.

import { act, api, awaitTask, element, path, toast } from "../site.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const letters = new Map(all("[data-run]").map(({ dataset }) => [dataset.run, dataset.letter]));
const texts = new Map(all("[data-step]").map(({ dataset }) => [dataset.step, dataset.text]));
const runs = [...letters.keys()];

const said = (run, words) => element("p", {}, element("b", {}, `${letters.get(run)} `), element("q", {}, words));

const shown = (remark) =>
  element(
    "li",
    {},
    element("span", { class: "badge plain" }, remark.category[0].toUpperCase() + remark.category.slice(1)),
    element(
      "div",
      {},
      element("p", { class: "muted small" }, `The model's guess, at: ${texts.get(remark.step)}`),
      said(remark.run, remark.words),
      said(remark.other_run, remark.other_words),
    ),
  );

async function follow(task) {
  const { sentence, remarks } = await awaitTask(task, document.getElementById("progress"));
  const list = element("ul", { class: "departures" }, remarks.map(shown));
  document.getElementById("remarks").replaceChildren(element("p", {}, sentence), list);
}

const underWay = async () => (await api("GET", path`/api/tasks?about=${runs.join(" ")}`))[0];

const ask = document.getElementById("ask");
if (ask) {
  act(ask, async () => follow((await underWay()) ?? (await api("POST", "/api/compare/words", { runs }))));
  underWay().then((task) => task && ask.click(), (error) => toast(error.message));
}
