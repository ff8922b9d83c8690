import { ask, element } from "./common.js";

const LIST_STEP = 200;
const $ = (id) => document.getElementById(id);
const place = (by, key) => `#${new URLSearchParams({ by, key })}`;
const isWeb = (iri) => /^https?:\/\//i.test(iri);
const isSame = (a, b) => ["id", "start", "end", "entity"].every((name) => a[name] === b[name]);
const sureness = ({ added, confidence }) => (added ? "added" : `confidence ${confidence.toFixed(2)}`);

// What is on screen. A reply that arrives after the view has changed is dropped.
let view = { by: "document", key: null, next: 0, shown: [], selected: null };
let listLength = LIST_STEP;
let linking = null; // the span whose entity is being chosen
let unsaved = null; // the message of a failed save, which stays until one succeeds
let actions = Promise.resolve();
let failures = 0;

// The reviewer's actions run in order, each on what the last one selected. A failure cancels those that wait.
function act(action) {
  const before = failures;
  actions = actions.then(() => before === failures && action()).catch(() => failures++);
}

async function get(name, query) {
  const reply = await ask(`/api/${name}?${new URLSearchParams(query)}`);
  if (unsaved) Object.assign($("alert"), { textContent: unsaved, hidden: false });
  return reply;
}

async function save(name, { edition, id, start, end, entity }, more) {
  try {
    const reply = await ask(`/api/${name}`, { edition, id, start, end, entity, ...more });
    unsaved = null;
    return reply;
  } catch (error) {
    unsaved = $("alert").textContent;
    throw error;
  }
}

// Show a document or an entity, as far as the annotation that is `wanted`, and select that.
async function open(by, key, wanted) {
  if (by !== view.by) [$("search").value, listLength] = ["", LIST_STEP];
  const current = (view = { by, key, next: 0, shown: [], selected: null });
  for (const tab of document.querySelectorAll("[data-by]")) tab.ariaPressed = tab.dataset.by === by;
  $("content").className = by;
  showPanel("hint");
  const items = await showList();
  view.key ??= items[0]?.key ?? null;
  if (current !== view) return;
  if (view.key === null) return $("title").replaceChildren("Nothing to review");
  history[key === null || location.hash === place(by, key) ? "replaceState" : "pushState"](null, "", place(by, view.key));
  markCurrentItem();
  const find = () => wanted && view.shown.find((annotation) => isSame(annotation, wanted));
  do await showPage();
  while (current === view && wanted && !find() && view.next !== null);
  if (current === view) select(find() ?? (by === "entity" ? view.shown[0] : null));
}

function openAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  act(() => open(query.get("by") === "entity" ? "entity" : "document", query.get("key")));
}

async function showList() {
  const [current, search, length] = [view, $("search").value, listLength];
  const { items, more, totals } = await get("list", { by: view.by, search, length });
  if (current !== view || search !== $("search").value || length !== listLength) return items;
  const links = items.map(({ key, label, all, judged }) =>
    element(
      "a",
      { href: place(view.by, key), title: label },
      element("span", { className: "name", dir: "auto" }, label),
      element("span", { className: all && judged === all ? "muted done" : "muted" }, `${judged}/${all}`),
    ),
  );
  const onclick = () => ((listLength += LIST_STEP), showList());
  if (more) links.push(element("button", { onclick }, `List more (${more.toLocaleString()} left)`));
  $("list").replaceChildren(...links);
  markCurrentItem();
  const judged = totals.good + totals.bad;
  const share = judged ? ` · ${Math.round((100 * totals.good) / judged)}% good` : "";
  $("totals").textContent = `${judged.toLocaleString()} of ${totals.all.toLocaleString()} judged${share}`;
  return items;
}

function markCurrentItem() {
  for (const link of $("list").querySelectorAll("a")) link.ariaCurrent = link.hash === place(view.by, view.key);
}

async function showPage() {
  const [current, offset] = [view, view.next];
  if (offset === null) return;
  const { id, edition, label, annotations, pieces, next } = await get(view.by, { key: view.key, offset });
  if (current !== view) return;
  Object.assign(view, { id, edition, next });
  Object.assign($("title"), { textContent: label, title: id ?? view.key });
  for (const annotation of annotations) Object.assign(annotation, { marks: [], buttons: [] });
  const parts = pieces ? pieces.map((part) => piece(part, annotations)) : annotations.map(row);
  $("content")[offset ? "append" : "replaceChildren"](...parts);
  view.shown.push(...annotations);
  annotations.forEach(paint);
  $("more").hidden = next === null;
}

// Where mentions overlap, each click selects the next of them.
function mark(text, covering, isLast = true) {
  const title = covering.map(({ label }) => label).join(" · ");
  const made = element("mark", { title, className: `${covering.length > 1 ? "shared" : ""} ${isLast ? "last" : ""}` }, text);
  const next = () => covering[(covering.indexOf(view.selected) + 1) % covering.length];
  Object.assign(made, { covering, onclick: () => getSelection().isCollapsed && act(() => select(next())) });
  for (const annotation of covering) annotation.marks.push(made);
  return made;
}

function piece({ start, text, covering }, annotations) {
  const own = covering.map((number) => annotations[number]);
  const isLast = own.some(({ end }) => end === start + [...text].length);
  return own.length ? mark(text, own, isLast) : text;
}

function row(annotation) {
  const source = `${annotation.source} · ${sureness(annotation)}`;
  return element(
    "div",
    { className: "row" },
    element(
      "div",
      {},
      element("div", { dir: "auto" }, annotation.before, mark(annotation.text, [annotation]), annotation.after),
      element("a", { className: "muted", href: place("document", annotation.document) }, source),
    ),
    buttons(annotation),
  );
}

// Pressing a button that is already down withdraws the judgement, but a double click is one press.
function buttons(annotation) {
  const made = [true, false].map((good) => {
    const press = () => (select(annotation), judge(annotation, annotation.good === good ? null : good));
    const onclick = (event) => event.detail < 2 && act(press);
    return element("button", { className: good ? "good" : "bad", onclick }, good ? "✓ Good" : "✗ Bad");
  });
  annotation.buttons.push(made);
  return element("div", { className: "choices" }, ...made);
}

function paint(annotation) {
  for (const made of annotation.marks) {
    const isSelected = made.covering.includes(view.selected);
    made.ariaCurrent = isSelected;
    made.dataset.good = (isSelected ? view.selected : (made.covering.find(({ good }) => good !== false) ?? annotation)).good;
  }
  for (const [good, bad] of annotation.buttons) {
    good.ariaPressed = annotation.good === true;
    bad.ariaPressed = annotation.good === false;
  }
}

function showPanel(name) {
  for (const id of ["hint", "done", "chooser", "detail"]) $(id).hidden = id !== name;
  if (name !== "chooser") linking = null;
}

function select(annotation, panel = "hint") {
  const previous = view.selected;
  view.selected = annotation ?? null;
  if (previous) paint(previous);
  showPanel(annotation ? "detail" : panel);
  if (!annotation) return;
  if (annotation !== previous) describe(annotation);
  paint(annotation);
  annotation.marks[0].scrollIntoView({ block: "nearest" });
}

async function describe(annotation) {
  const iri = annotation.entity;
  $("mention").textContent = `“${annotation.text}” · ${sureness(annotation)}`;
  $("verdict").replaceChildren(buttons(annotation));
  $("label").textContent = annotation.label;
  $("iri").replaceChildren(isWeb(iri) ? element("a", { href: iri, target: "_blank", rel: "noreferrer" }, iri) : iri);
  $("description").textContent = "";
  Object.assign($("all-mentions"), { href: place("entity", iri), hidden: view.by === "entity" });
  const { description } = await get("description", { key: iri });
  if (view.selected === annotation) $("description").textContent = description;
}

// A judgement is shown only once the server has it on disk.
async function judge(annotation, good) {
  annotation.good = (await save("judgement", annotation, { good })).good;
  if (annotation.added && good === null) return open(view.by, view.key);
  paint(annotation);
  showList();
}

async function move(steps) {
  const wanted = view.shown.indexOf(view.selected) + steps;
  while (wanted >= view.shown.length && view.next !== null) await showPage();
  if (view.shown[wanted]) select(view.shown[wanted]);
  return view.shown[wanted];
}

async function nextUnjudged() {
  const find = () => view.shown.slice(view.shown.indexOf(view.selected) + 1).find(({ good }) => good === null);
  while (!find() && view.next !== null && view.key !== null) await showPage();
  if (find()) return select(find());
  const found = await get("unjudged", { by: view.by, key: view.key ?? "" });
  return found ? open(view.by, String(found[view.by]), found) : select(null, "done");
}

async function judgeAndMove(good) {
  if (!view.selected) return;
  await judge(view.selected, good);
  if (!(await move(1))) await nextUnjudged();
}

function startChoosing(span) {
  showPanel("chooser");
  linking = span;
  $("question").textContent = `Link “${span.text}” to`;
  $("wanted").value = span.text;
  $("entities").replaceChildren();
  showChoices();
}

function chooseAnother() {
  if (!view.selected) return;
  startChoosing(view.selected);
  $("wanted").select();
}

async function showChoices() {
  const [span, search] = [linking, $("wanted").value];
  const found = await get("choices", { search });
  if (span !== linking || search !== $("wanted").value) return;
  const choices = found.map(({ entity, label, description }) => {
    const onclick = (event) => event.detail < 2 && act(() => link(span, entity));
    return element("button", { onclick, title: entity }, label, element("span", { className: "muted" }, description || entity));
  });
  $("entities").replaceChildren(...(choices.length ? choices : ["No entity has such a label."]));
}

async function link(span, entity) {
  const added = await save("mention", { ...span, entity }, { instead_of: span.entity });
  await open(view.by, view.key, view.by === "document" ? added : span);
}

// The server counts code points, where a browser counts UTF-16 units.
function selectedSpan() {
  const selection = getSelection();
  if (view.by !== "document" || selection.isCollapsed || !$("content").firstChild) return null;
  const [range, whole] = [selection.getRangeAt(0).cloneRange(), new Range()];
  whole.selectNodeContents($("content"));
  if (range.compareBoundaryPoints(Range.START_TO_START, whole) < 0) return null;
  if (range.compareBoundaryPoints(Range.END_TO_END, whole) > 0) range.setEnd(whole.endContainer, whole.endOffset);
  whole.setEnd(range.startContainer, range.startOffset);
  const [chosen, text] = [range.toString(), range.toString().trim()];
  const start = [...whole.toString()].length + chosen.indexOf(text);
  return text ? { edition: view.edition, id: view.id, start, end: start + [...text].length, text } : null;
}

const KEYS = {
  g: () => judgeAndMove(true),
  b: () => judgeAndMove(false),
  c: chooseAnother,
  n: nextUnjudged,
  arrowright: () => move(1),
  arrowleft: () => move(-1),
};
addEventListener("keydown", (event) => {
  if (event.key === "Escape") return act(() => (document.activeElement.blur(), select(view.selected)));
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) act(action);
});
document.querySelector("article").onpointerup = () => {
  const span = selectedSpan();
  if (span) act(() => (select(null), startChoosing(span)));
};
addEventListener("hashchange", openAddress);
for (const tab of document.querySelectorAll("[data-by]")) tab.onclick = () => act(() => open(tab.dataset.by, null));
$("search").oninput = () => ((listLength = LIST_STEP), showList());
$("wanted").oninput = showChoices;
$("wanted").onkeydown = (event) => event.key === "Enter" && $("entities").querySelector("button")?.click();
$("choose").onclick = () => act(chooseAnother);
$("unjudged").onclick = () => act(nextUnjudged);
$("more").onclick = () => act(showPage);
openAddress();
