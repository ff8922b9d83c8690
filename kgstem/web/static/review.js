import { ask, element } from "./common.js";
import { drawMap } from "./review-map.js";

const $ = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const shown = { pair: null, cluster: null, learning: false };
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

const piece = ([text, differs]) => (differs ? element("mark", {}, text) : text);
const lines = (values) => values.map((pieces) => element("div", { dir: "auto" }, ...pieces.map(piece)));
const cell = (values) => element("td", {}, ...(values.length ? lines(values) : ["–"]));

function identity({ id }, ...before) {
  const link = { href: id, target: "_blank", rel: "noreferrer" };
  const text = /^https?:\/\//i.test(id) ? element("a", link, id) : element("span", {}, id);
  return element("div", { className: "identity muted" }, ...before, text);
}

const badge = (text) => element("span", { className: "badge" }, text);
const row = (...cells) => element("tr", {}, ...cells);
const heading = (...content) => element("th", {}, ...content);

function showMap() {
  const onPairs = !$("pairs").hidden;
  const view = onPairs ? shown.pair : shown.cluster;
  $("place").hidden = !view?.map;
  if (!view?.map) return;
  const labels = new Map(view.members.map((member, at) => [member.row, onPairs ? "AB"[at] : `${at + 1}`]));
  drawMap($("map"), view.map, labels, $("tiles").checked && $("tiles").value);
}

function showTab(name) {
  for (const tab of ["pairs", "clusters"]) {
    $(tab).hidden = tab !== name;
    $(`${tab}-tab`).ariaPressed = tab === name;
  }
  showMap();
}

function showPair(pair) {
  shown.pair = pair;
  $("question").hidden = !pair;
  $("finished").hidden = !!pair;
  showTab("pairs");
  if (!pair) return;
  $("why").textContent =
    pair.score === undefined ? "Undone: decide again"
    : pair.score === null ? "From the random sample"
    : `Chosen by the model, which says ${percent(pair.score)}`;
  $("pair").replaceChildren(
    row(heading(), ...pair.members.map((member, at) => heading(identity(member, badge("AB"[at]))))),
    ...pair.fields.map((field) => row(heading(field.name), ...field.sides.map(cell))),
  );
}

const ticks = () => [...$("members").querySelectorAll("input")].map((box) => box.checked);
const offerSplit = () => ($("split").disabled = new Set(ticks()).size < 2);

function showCluster(cluster) {
  shown.cluster = cluster;
  $("cluster").hidden = !cluster;
  $("no-cluster").hidden = !!cluster;
  showTab("clusters");
  if (!cluster) return;
  const entry = (member, at) => {
    const present = cluster.fields.filter((field) => field.sides[at].length);
    const values = present.map((field) => element("div", { title: field.name }, ...lines(field.sides[at])));
    const details = element("div", { className: "values" }, ...values, identity(member));
    return element("label", {}, element("input", { type: "checkbox" }), badge(at + 1), details);
  };
  $("members").replaceChildren(...cluster.members.map(entry));
  offerSplit();
}

async function listClusters() {
  const search = $("search").value;
  const { clusters } = await ask(`/api/clusters?${new URLSearchParams({ search })}`);
  if (search !== $("search").value) return;
  const entry = ({ rows, name, weakest, confirmed }) => {
    const note = `${rows.length} members, ${confirmed ? "confirmed" : `weakest ${percent(weakest)}`}`;
    const onclick = alone(async () => showCluster(await ask(`/api/cluster?row=${rows.join("&row=")}`)));
    return element("button", { onclick }, name, element("span", { className: "muted" }, note));
  };
  $("list").replaceChildren(...(clusters.length ? clusters.map(entry) : ["No cluster found."]));
}

function showShare(card, share) {
  const [range, marker] = card.querySelector(".range").children;
  card.querySelector(".figure").textContent = share ? percent(share.value) : "–";
  card.querySelector(".muted").textContent = share
    ? `${percent(share.low)} to ${percent(share.high)} (95% interval)`
    : "Needs more answers on the sample";
  range.hidden = marker.hidden = !share;
  if (!share) return;
  Object.assign(range.style, { left: percent(share.low), right: percent(1 - share.high) });
  marker.style.left = percent(share.value);
}

function showStatus({ decided, links, learning, problem, estimate, can_undo }) {
  $("decided").textContent = (decided.same + decided.different + decided.unsure).toLocaleString("en");
  $("verdicts").textContent = Object.entries(decided).map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  $("links").textContent = links.toLocaleString("en");
  $("model").textContent = problem ?? (learning ? "Retraining in the background…" : "The model is up to date");
  $("sampled").textContent = counted(estimate.answers, "answer");
  $("undo").disabled = !can_undo;
  for (const measure of ["precision", "recall"]) showShare($(measure), estimate[measure]);
  if (shown.learning && !learning && !$("clusters").hidden) listClusters();
  shown.learning = learning;
  clearTimeout(poll);
  if (learning) poll = setTimeout(refresh, 500);
}

// Not through `ask`, whose success would wipe the alert of a decision that was not saved.
async function refresh() {
  const asked = poll;
  const reply = await fetch("/api/status").catch(() => null);
  const status = reply?.ok && (await reply.json());
  if (status && asked === poll) showStatus(status);
}

async function nextPair() {
  const reply = await ask(`/api/next?only_sample=${$("only-sample").checked}`);
  showPair(reply.pair);
  showStatus(reply.status);
}

const decide = (same, word) => async () => {
  if (!shown.pair || $("pairs").hidden) return;
  const pair = shown.pair.members;
  const reply = await ask("/api/decision", { pair, same, only_sample: $("only-sample").checked });
  $("saved").textContent = `Saved as ${word}: ${pair[0].name} · ${pair[1].name}`;
  showPair(reply.pair);
  showStatus(reply.status);
};

async function settleCluster(path, body, message) {
  showStatus((await ask(path, body)).status);
  $("saved").textContent = message;
  showCluster(null);
  await listClusters();
}

const actions = {
  same: decide(true, "the same"),
  different: decide(false, "different"),
  unsure: decide(null, "unsure"),
  async undo() {
    const reply = await ask("/api/undo", {});
    $("saved").textContent = "Undone";
    showStatus(reply.status);
    if (reply.pair) return showPair(reply.pair);
    showCluster(reply.cluster);
    await listClusters();
  },
  split() {
    const ticked = ticks();
    const [leaving, staying] = [true, false].map((side) => shown.cluster.members.filter((_, at) => ticked[at] === side));
    return settleCluster("/api/split", { leaving, staying }, `Saved: ${counted(leaving.length, "member")} split off`);
  },
  confirm: () => settleCluster("/api/confirmation", { members: shown.cluster.members }, "Saved: all the same"),
  "pairs-tab": nextPair,
  "clusters-tab"() {
    showTab("clusters");
    return listClusters();
  },
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = alone(action);
$("only-sample").onchange = alone(nextPair);
$("tiles").onchange = showMap;
$("members").onchange = offerSplit;
$("search").oninput = listClusters;

const KEYS = { s: "same", d: "different", u: "unsure", z: "undo" };
document.onkeydown = (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target === $("search")) return;
  $(KEYS[event.key.toLowerCase()])?.click();
};
alone(nextPair)();
