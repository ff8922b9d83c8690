import { ask, element } from "./common.js";

const form = document.querySelector("form");
const entry = (name, ...details) =>
  element("li", {}, element("b", { dir: "auto" }, name), ...details.map((text) => element("div", { className: "muted" }, text)));

async function candidates(query) {
  const { q } = await ask(`${form.action}?${new URLSearchParams({ queries: JSON.stringify({ q: { query } }) })}`);
  return q.result.map(({ name, id, description, score, match }) =>
    entry(name, `Score ${Math.round(score)}${match ? ", a sure match" : ""} · ${id}`, description));
}

async function mentions(text) {
  const { Resources } = await ask(`${form.action}?${new URLSearchParams({ text })}`);
  return Resources.map((found) => entry(found["@surfaceForm"], found["@URI"]));
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const found = await (form.query ? candidates(form.query.value) : mentions(form.text.value));
  document.getElementById("found").replaceChildren(...(found.length ? found : [entry("Nothing was found.")]));
};
