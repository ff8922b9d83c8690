import { ask, element } from "./common.js";

const $ = (id) => document.getElementById(id);
const place = (by, key) => `#${new URLSearchParams({ by, key })}`;
const get = (name, query) => ask(`/api/${name}?${new URLSearchParams(query)}`);
const isWeb = (iri) => /^https?:\/\//i.test(iri);
const shortName = (id) => (isWeb(id) ? id.replace(/\/+$/, "").replace(/.*\//, "").replaceAll("_", " ") : id);

// What is on screen. A reply that arrives after the view has changed is dropped.
let view = { by: "document", key: null, page: 0, shown: [], selected: null };
let saving = Promise.resolve();

async function navigate() {
  const query = new URLSearchParams(location.hash.slice(1));
  const by = query.get("by") === "entity" ? "entity" : "document";
  if (by !== view.by) $("search").value = "";
  const current = (view = { by, key: query.get("key"), page: 0, shown: [], selected: null });
  for (const tab of document.querySelectorAll("[data-by]")) tab.ariaPressed = tab.dataset.by === by;
  $("content").replaceChildren();
  $("content").className = by;
  $("hint").hidden = false;
  $("detail").hidden = $("more").hidden = true;
  const items = await showList();
  if (current !== view) return;
  if (view.key !== null) await showPage();
  else if (items.length) location.replace(place(by, items[0].key));
  else $("title").textContent = "Nothing to review";
}

async function showList() {
  const [current, search] = [view, $("search").value];
  const { items, more, totals } = await get("list", { by: view.by, search });
  if (current !== view || search !== $("search").value) return items;
  const links = items.map(({ key, label, all, judged }) =>
    element(
      "a",
      { href: place(view.by, key), title: label, ariaCurrent: key === view.key },
      element("span", { className: "name", dir: "auto" }, shortName(label)),
      element("span", { className: all && judged === all ? "muted done" : "muted" }, `${judged}/${all}`),
    ),
  );
  if (more) links.push(element("p", { className: "muted" }, `${more.toLocaleString()} more: search for them.`));
  $("list").replaceChildren(...links);
  const judged = totals.good + totals.bad;
  const share = judged ? ` · ${Math.round((100 * totals.good) / judged)}% good` : "";
  $("totals").textContent = `${judged.toLocaleString()} of ${totals.all.toLocaleString()} judged${share}`;
  return items;
}

async function showPage() {
  const current = view;
  $("more").hidden = true;
  const reply = await get(view.by, { key: view.key, page: view.page++ });
  if (current !== view) return;
  Object.assign($("title"), { textContent: shortName(reply.label), title: reply.label });
  for (const annotation of reply.annotations) {
    annotation.mark = element("mark", { tabIndex: 0, title: annotation.label }, annotation.text);
    annotation.mark.onfocus = () => select(annotation);
    annotation.buttons = [];
    $("content").append(...(view.by === "document" ? [annotation.before, annotation.mark] : [row(annotation)]));
    paint(annotation);
  }
  if (view.by === "document") $("content").append(reply.after);
  view.shown.push(...reply.annotations);
  $("more").hidden = !reply.more;
  if (view.by === "entity" && !view.selected && view.shown.length) select(view.shown[0]);
}

function row(annotation) {
  const source = `${shortName(annotation.id)} · confidence ${annotation.confidence.toFixed(2)}`;
  return element(
    "div",
    { className: "row" },
    element(
      "div",
      {},
      element("div", { dir: "auto" }, annotation.before, annotation.mark, annotation.after),
      element("a", { className: "muted", href: place("document", annotation.document) }, source),
    ),
    buttons(annotation),
  );
}

// Pressing a button that is already down withdraws the judgement.
function buttons(annotation) {
  const made = [true, false].map((good) => {
    const onclick = () => judge(annotation, annotation.good === good ? null : good);
    return element("button", { className: good ? "good" : "bad", onclick }, good ? "✓ Good" : "✗ Bad");
  });
  annotation.buttons.push(made);
  return element("div", { className: "choices" }, ...made);
}

function paint(annotation) {
  annotation.mark.dataset.good = annotation.good;
  for (const [good, bad] of annotation.buttons) {
    good.ariaPressed = annotation.good === true;
    bad.ariaPressed = annotation.good === false;
  }
}

async function select(annotation) {
  if (view.selected) view.selected.mark.ariaCurrent = false;
  view.selected = annotation;
  annotation.mark.ariaCurrent = true;
  $("mention").textContent = `“${annotation.text}” · confidence ${annotation.confidence.toFixed(2)}`;
  $("verdict").replaceChildren(buttons(annotation));
  $("label").textContent = annotation.label;
  const iri = annotation.entity;
  $("iri").replaceChildren(isWeb(iri) ? element("a", { href: iri, target: "_blank", rel: "noreferrer" }, iri) : iri);
  $("description").textContent = "";
  Object.assign($("all-mentions"), { href: place("entity", iri), hidden: view.by === "entity" });
  $("hint").hidden = true;
  $("detail").hidden = false;
  paint(annotation);
  const { description } = await get("description", { key: iri });
  if (view.selected === annotation) $("description").textContent = description;
}

// Saved one after another, and shown only once the server has them on disk.
function judge(annotation, good) {
  const { number, id, entity } = annotation;
  const save = async () => {
    annotation.good = (await ask("/api/judgement", { number, id, entity, good })).good;
    paint(annotation);
    showList();
  };
  saving = saving.then(save, save);
}

function move(steps) {
  view.shown[view.shown.indexOf(view.selected) + steps]?.mark.focus();
}

addEventListener("keydown", (event) => {
  if (event.target === $("search") || event.ctrlKey || event.metaKey || event.altKey) return;
  const good = { g: true, b: false }[event.key.toLowerCase()];
  if (good !== undefined && view.selected && !event.repeat) {
    judge(view.selected, good);
    move(1);
  } else if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
    move(event.key === "ArrowRight" ? 1 : -1);
  }
});
addEventListener("hashchange", navigate);
for (const tab of document.querySelectorAll("[data-by]")) tab.onclick = () => (location.hash = `by=${tab.dataset.by}`);
$("search").oninput = showList;
$("more").onclick = showPage;
navigate();
