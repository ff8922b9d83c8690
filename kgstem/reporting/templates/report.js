// The search, the list of clusters and the map. It follows common.js and map.js in one script.
const PAGE = 8;
const REASONS = { chained: "through a chain, so it has the score of the cluster's weakest link", labelled: "by a label" };

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const tables = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  return tables.map((table) => {
    const names = Object.keys(table);
    return table[names[0]].map((_, at) => names.reduce((row, name) => ((row[name] = table[name][at]), row), {}));
  });
}

const [records, links] = await unpack($("data").textContent);
const clusters = new Map();
for (const record of records) {
  if (!clusters.has(record.cluster)) clusters.set(record.cluster, { members: [], links: [], weakest: 2 });
  clusters.get(record.cluster).members.push(record);
}
for (const link of links) {
  link.ends = [records[link.left], records[link.right]];
  const cluster = clusters.get(link.ends[0].cluster);
  cluster.links.push(link);
  cluster.weakest = Math.min(cluster.weakest, link.score);
  link.ends[0].linked = link.ends[1].linked = true;
}

const small = (text, className = "") => element("small", { className }, text);
const badge = (number) => element("span", { className: "badge" }, number);

function clusterDetails({ members, links }) {
  const member = ({ name, publisher, detail, id }, at) => element("li", {}, badge(at + 1),
    element("div", {}, element("bdi", {}, name), " ", small([detail, publisher].filter(Boolean).join(" · ")), small(id, "id")));
  const link = ({ ends, score, reason }) => element("li", {},
    small(`${ends.map((end) => members.indexOf(end) + 1).join(" and ")}: ${score} in the link file${REASONS[reason] ? `, ${REASONS[reason]}` : ""}`));
  return [element("ul", { className: "members" }, ...members.map(member)), element("ul", { className: "links" }, ...links.map(link))];
}

function clusterEntry(cluster, open) {
  const { members, weakest } = cluster;
  const names = [...new Set(members.map((member) => member.name))].slice(0, 3).join(" · ");
  const facts = members.length > 1 ? `${members.length} records, weakest link ${weakest.toFixed(3)}` : "Not linked to any other";
  const summary = element("summary", {}, element("bdi", {}, names), small([members[0].detail, facts].filter(Boolean).join(" · ")));
  const entry = element("details", { className: "cluster", open }, summary);
  entry.ontoggle = () => entry.children.length === 1 && entry.append(...clusterDetails(cluster));
  return entry;
}

function list(found, count = PAGE) {
  const isSearch = $("search").value.trim() !== "";
  $("found").textContent = isSearch && !found.length ? "No record in this page has these words."
    : counted(found.length, isSearch ? "result" : "cluster");
  $("list").replaceChildren(...found.slice(0, count).map((cluster) => clusterEntry(cluster, isSearch && found.length <= 2)));
  $("more").hidden = found.length <= count;
  $("more").onclick = () => list(found, count + 5 * PAGE);
}

const ORDERS = { weakest: (a, b) => a.weakest - b.weakest, largest: (a, b) => b.members.length - a.members.length };
const wordsOf = (cluster) => (cluster.words ??= folded(
  cluster.members.map((one) => `${one.name} ${one.also ?? ""} ${one.detail}`).join(" ")));

function search() {
  const text = $("search").value.trim();
  const fits = (cluster) => (text ? holdsWords(wordsOf(cluster), text) : cluster.members.length > 1);
  const found = [...clusters.values()].filter(fits);
  const byId = (cluster) => cluster.members.some(({ id }) => id.includes(text));
  list((found.length || !text ? found : [...clusters.values()].filter(byId)).sort(ORDERS[$("order").value]));
}
$("search").oninput = $("order").onchange = search;
search();

if ($("map")) {
  const dots = records.filter((record) => record.lat !== null);
  const marks = [...document.querySelectorAll("#doubtful [data-lat]")].map((entry) => ({
    lat: +entry.dataset.lat,
    lon: +entry.dataset.lon,
    label: entry.querySelector(".badge").textContent,
    name: [...entry.querySelectorAll("summary bdi")].map((name) => name.textContent).join(" / "),
    kind: "other",
    open() {
      entry.open = true;
      entry.scrollIntoView({ block: "nearest" });
    },
  }));
  function onDot(record) {
    $("search").value = record.name;
    list([clusters.get(record.cluster)]);
    $("list").scrollIntoView({ block: "nearest" });
  }
  // A few stray coordinates should not decide the first view.
  const strays = Math.floor(dots.length / 100);
  const inner = (points, axis) => points.toSorted((a, b) => a[axis] - b[axis]).slice(strays, points.length - strays);
  const lines = links.map((link) => link.ends).filter((ends) => ends.every((end) => end.lat !== null));
  new MapView($("map"), { patient: true, onDot }).show({ dots, lines, marks, focus: inner(inner(dots, "lat"), "lon") });
}
document.body.ariaBusy = false;
