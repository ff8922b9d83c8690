import { $, ask, counted, element, folded, holdsWords } from "./common.js";
import { MapView } from "./map.js";
import { api, askQuietly, save, undo } from "./review-saving.js";
import { percent, showFigures } from "./review-status.js";

const map = new MapView($("map"));
const shown = { pair: null, cluster: null, status: null };
let busy = false;
let poll;

// One action at a time, so that a key pressed early never decides a pair that nobody has seen.
const alone = (action) => async () => {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  try {
    await action();
  } catch (error) {
    if ($("alert").hidden) throw error;
  } finally {
    document.body.ariaBusy = busy = false;
  }
};

// The second half of a double click or a double tap would act on whatever the first has brought up.
let lastClick;
addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button") || event.target.closest("#map")) return;
  const isQuick = lastClick && event.timeStamp - lastClick.timeStamp < 500;
  if (event.detail > 1 || (isQuick && Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 30)) event.stopPropagation();
  lastClick = event;
}, true);

const piece = ([text, differs]) => (differs ? element("mark", {}, text) : text);
const lines = (values) => values.map((pieces) => element("div", { dir: "auto" }, ...pieces.map(piece)));
const badge = (text) => element("span", { className: text === "B" ? "badge other" : "badge" }, text);
const small = (text) => element("small", {}, text ?? "");

function identity({ id }) {
  const isLink = /^https?:\/\//i.test(id);
  return element(isLink ? "a" : "span", { className: "id muted", title: id, ...(isLink && { href: id, target: "_blank", rel: "noreferrer" }) }, id);
}

function showMap() {
  const onPairs = !$("pairs").hidden;
  const view = onPairs ? shown.pair : shown.cluster;
  const mark = (member, at) => Object.assign(member, onPairs
    ? { label: "AB"[at], kind: at ? "other" : "" }
    : { label: `${at + 1}`, open: () => member.box.click() });
  const marks = (view?.members ?? []).map(mark).filter((member) => member.lat !== null);
  $("map").hidden = !marks.length;
  if (marks.length) map.show({ marks, dots: view.others, lines: onPairs && marks.length === 2 ? [marks] : [] });
  if (view && !onPairs) showTicks();
}

// The address says where the reviewer is, so that a reload stays there.
function remember() {
  const place = { tab: "clusters", search: $("search").value, rows: shown.cluster?.members.map(({ row }) => row) ?? "" };
  history.replaceState(null, "", $("clusters").hidden ? "/" : `#${new URLSearchParams(place)}`);
}

function showTab(name) {
  for (const tab of ["pairs", "clusters"]) {
    $(tab).hidden = tab !== name;
    $(`${tab}-tab`).ariaPressed = tab === name;
  }
  remember();
  showMap();
}

function showStatus(status) {
  if (shown.status?.learning && !status.learning && !$("clusters").hidden) listClusters();
  shown.status = status;
  showFigures(status);
  $("undo").disabled = !status.undo;
  clearTimeout(poll);
  // Quietly, since a success would wipe the alert of a decision that was not saved.
  poll = setTimeout(async () => {
    const fresh = await askQuietly(api("status"));
    if (shown.status === status) showStatus(fresh || status);
  }, status.learning ? 500 : 5000);
}

function showPair(pair) {
  shown.pair = pair;
  $("question").hidden = !pair;
  $("finished").hidden = !!pair;
  showTab("pairs");
  if (!pair) {
    const { left } = shown.status.outlook;
    $("finished").firstChild.textContent = left ? `The sample is finished. Not yet asked: ${counted(left, "other pair")}.` : "Every compared pair has an answer.";
    $("go-on").hidden = !left;
    return;
  }
  $("why").textContent =
    pair.score === undefined ? "Undone: decide again"
    : pair.score === null ? "From the random sample"
    : `The model gives a match ${percent(pair.score)}`;
  const side = (member, at) => element("th", {}, badge("AB"[at]), " ", member.publisher ?? "", identity(member));
  const cell = (values) => element("td", {}, ...(values.length ? lines(values) : ["–"]));
  const field = ({ name, apart, sides }) => element("tr", {}, element("th", {}, name, " ", small(apart)), ...sides.map(cell));
  $("pair").tHead.replaceChildren(element("tr", {}, element("th"), ...pair.members.map(side)));
  $("pair").tBodies[0].replaceChildren(...pair.fields.map(field));
}

async function nextPair(reply = {}) {
  if (reply.pair === undefined) reply = await ask(api("next", { only_sample: $("only-sample").checked }));
  showStatus(reply.status);
  showPair(reply.pair);
}

const decide = (same, word) => async () => {
  if (!shown.pair || $("pairs").hidden) return;
  const pair = shown.pair.members.map(({ row, id, name }) => ({ row, id, name }));
  const reply = await save("decision", { pair, same, only_sample: $("only-sample").checked });
  $("saved").textContent = reply.conflict ? "Not saved: the earlier answers stand" : `Saved as ${word}: ${pair[0].name} · ${pair[1].name}`;
  if (!reply.conflict || reply.conflict.is_direct) await nextPair(reply);
};

const ticked = (state = true) => shown.cluster.members.filter(({ box }) => box.checked === state);
const visible = () => shown.cluster.members.filter(({ box }) => !box.parentNode.hidden);

function showTicks() {
  for (const { box, node } of shown.cluster.members) node?.classList.toggle("other", box.checked);
  $("confirm").disabled = ticked().length > 0;
  $("split").disabled = !ticked().length || !ticked(false).length;
  $("split").textContent = `Split off the ${ticked().length || ""} ticked`;
}

function tick(members, state) {
  for (const { box } of members) box.checked = state;
  showTicks();
}

function showCluster(cluster, ...instead) {
  shown.cluster = cluster;
  $("cluster").hidden = !cluster;
  $("no-cluster").hidden = !!cluster;
  $("no-cluster").replaceChildren(...(instead.length ? instead : [small("Choose a cluster. The most doubtful come first.")]));
  $("filter").value = "";
  const entry = (member, at) => {
    const present = cluster.fields.filter((field) => field.sides[at].length);
    const values = present.map((field) => element("div", { title: field.name }, ...lines(field.sides[at])));
    const details = element("div", { className: "values" }, ...values, small(member.publisher), identity(member));
    member.box = element("input", { type: "checkbox" });
    member.words = folded([...details.querySelectorAll("[dir], small")].map((part) => part.textContent).join(" "));
    return element("label", {}, member.box, badge(at + 1), details);
  };
  $("members").replaceChildren(...(cluster?.members.map(entry) ?? []));
  showTab("clusters");
}

const openCluster = async (rows) => showCluster(await ask(`/api/cluster?row=${rows.join("&row=")}`));
const clusterButton = (rows, name, ...notes) =>
  element("button", { className: "listed", onclick: alone(() => openCluster(rows)), disabled: rows.length < 2 },
    name, small([counted(rows.length, "member"), ...notes].filter(Boolean).join(" · ")));

async function listClusters() {
  const search = $("search").value;
  remember();
  const { clusters } = await ask(api("clusters", { search }));
  if (search !== $("search").value) return;
  const entry = ({ rows, name, detail, weakest, confirmed }) =>
    clusterButton(rows, name, confirmed ? "confirmed" : `weakest ${percent(weakest)}`, detail);
  $("list").replaceChildren(...(clusters.length ? clusters.map(entry) : ["No cluster found."]));
}

async function settleCluster(name, parts, message) {
  const named = Object.entries(parts).map(([part, members]) => [part, members.map(({ row, id }) => ({ row, id }))]);
  const reply = await save(name, Object.fromEntries(named));
  $("saved").textContent = reply.conflict ? "Not saved: the earlier answers stand" : `Saved: ${message}`;
  if (reply.conflict) return;
  showStatus(reply.status);
  const buttons = Object.values(parts).map((members) => clusterButton(members.map(({ row }) => row), members[0].name));
  showCluster(null, element("h1", {}, `Saved: ${message}`), ...buttons);
  await listClusters();
}

const actions = {
  same: decide(true, "the same"),
  different: decide(false, "different"),
  unsure: decide(null, "unsure"),
  async undo() {
    showStatus(await ask(api("status")));
    const step = shown.status.undo;
    const reply = step && (await undo(step));
    if (!reply) return;
    $("saved").textContent = `Undone: ${step.words}`;
    if (!reply.cluster) return nextPair(reply);
    showStatus(reply.status);
    showCluster(reply.cluster);
    await listClusters();
  },
  split: () => settleCluster("split", { leaving: ticked(), staying: ticked(false) }, "split in two"),
  confirm: () => settleCluster("confirmation", { members: shown.cluster.members }, "all the same"),
  "tick-shown": () => tick(visible(), true),
  untick: () => tick(shown.cluster.members, false),
  "go-on"() {
    $("only-sample").checked = false;
    return nextPair();
  },
  "pairs-tab": nextPair,
  "clusters-tab"() {
    shown.cluster ? showTab("clusters") : showCluster(null);
    return listClusters();
  },
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = alone(action);
$("only-sample").onchange = alone(nextPair);
$("members").onchange = showTicks;
$("search").oninput = listClusters;
$("filter").oninput = () => {
  for (const { box, words } of shown.cluster.members) box.parentNode.hidden = !holdsWords(words, $("filter").value);
};

const KEYS = { s: "same", d: "different", u: "unsure", z: "undo" };
document.onkeydown = (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.type === "search") return;
  $(KEYS[event.key.toLowerCase()])?.click();
};

alone(async () => {
  const place = new URLSearchParams(location.hash.slice(1));
  if (place.get("tab") !== "clusters") return nextPair();
  $("search").value = place.get("search") ?? "";
  showStatus(await ask(api("status")));
  await actions["clusters-tab"]();
  if (place.get("rows")) await openCluster(place.get("rows").split(","));
})();
