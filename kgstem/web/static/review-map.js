// Positions in Web Mercator, so that map tiles line up with them when they are turned on.
const [WIDTH, HEIGHT, TILE, MAX_TILE_ZOOM, MAX_ZOOM] = [420, 400, 256, 19, 20];
const EQUATOR_METRES = 40_075_017;

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${+(metres / 1000).toFixed(1)} km`);
const radians = (lat) => (Math.max(-85, Math.min(85, lat)) * Math.PI) / 180;

// The closest view that holds the points. The world is `size` pixels wide, and the view's corner is at `left`, `top`.
function frame(points) {
  const unit = ({ lat, lon }) => [
    (lon - 360 * Math.round((lon - points[0].lon) / 360)) / 360 + 0.5,
    0.5 - Math.asinh(Math.tan(radians(lat))) / (2 * Math.PI),
  ];
  const [[west, east], [north, south]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((extreme) => extreme(...points.map((point) => unit(point)[axis]))),
  );
  const fit = Math.min((WIDTH - 120) / (east - west), (HEIGHT - 140) / (south - north)) / TILE;
  const zoom = Math.max(0, Math.min(MAX_ZOOM, Math.floor(Math.log2(fit))));
  const size = TILE * 2 ** zoom;
  const [left, top] = [((west + east) * size - WIDTH) / 2, ((north + south) * size - HEIGHT) / 2];
  return { zoom, size, left, top, place: (point) => [unit(point)[0] * size - left, unit(point)[1] * size - top] };
}

function* tiles(address, { zoom, size, left, top }) {
  const z = Math.min(zoom, MAX_TILE_ZOOM);
  const [count, side] = [2 ** z, size / 2 ** z];
  for (let x = Math.floor(left / side); x * side < left + WIDTH; x++) {
    for (let y = Math.max(0, Math.floor(top / side)); y * side < top + HEIGHT && y < count; y++) {
      const href = address.replace("{z}", z).replace("{x}", (x + count) % count).replace("{y}", y);
      yield shape("image", { href, x: x * side - left, y: y * side - top, width: side, height: side });
    }
  }
}

function grid(step) {
  let d = "";
  for (let at = 14; at < WIDTH; at += step) d += `M${at} 0V${HEIGHT}M0 ${HEIGHT - at}H${WIDTH}`;
  return shape("path", { class: "grid", d });
}

// Other entities are dots, named where the name would cover nothing. `taken` are points to keep clear.
function* neighbours(others, view, taken) {
  for (const other of others) {
    const [x, y] = view.place(other);
    if (x < 0 || x > WIDTH || y < 40 || y > HEIGHT - 40) continue;
    const name = other.name.length > 26 ? `${other.name.slice(0, 25)}…` : other.name;
    const width = 6 * name.length;
    const isFree = (start) => start > 0 && start + width < WIDTH &&
      !taken.some(([a, b, length]) => Math.abs(b - y) < 14 && start < a + length && a < start + width);
    const start = [x + 7, x - 7 - width].find(isFree);
    const dot = shape("g", { class: "other" }, shape("title", {}, other.name), shape("circle", { cx: x, cy: y, r: 3 }));
    if (start) {
      taken.push([start, y, width]);
      const before = start < x;
      dot.append(shape("text", { x: before ? x - 7 : start, y: y + 4, "text-anchor": before ? "end" : "start" }, name));
    }
    yield dot;
  }
}

// Pins lean apart, so that two on one spot both show.
function pin([x, y], text, lean, isSecond) {
  const head = shape("text", { y: -18, transform: `rotate(${-lean} 0 -22)` }, text);
  const body = shape("path", { d: "M0 0L-9 -15A11.5 11.5 0 1 1 9 -15Z" });
  return shape("g", { class: isSecond ? "pin second" : "pin", transform: `translate(${x} ${y}) rotate(${lean})` }, body, head);
}

// `labels` maps a point's row to the text on its pin. Nothing is fetched unless `tileAddress` is given.
export function drawMap(svg, { points, others, metres }, labels, tileAddress) {
  const view = frame(points);
  const spots = points.map(view.place);
  const perPixel = (EQUATOR_METRES * Math.cos(radians(points[0].lat))) / view.size;
  const decade = 10 ** Math.floor(Math.log10(100 * perPixel));
  const step = decade * [5, 2, 1].find((times) => times * decade <= 100 * perPixel);
  const ranks = spots.map((_, at) => at).sort((a, b) => spots[a][0] - spots[b][0]);
  const lean = (at) => (spots.length > 1 ? (ranks.indexOf(at) / (spots.length - 1) - 0.5) * Math.min(32 * spots.length, 180) : 0);
  const isPair = labels.size === 2;
  svg.replaceChildren(
    ...(tileAddress ? tiles(tileAddress, view) : [grid(step / perPixel)]),
    ...neighbours(others, view, spots.flatMap(([x, y]) => [[x - 26, y - 24, 52], [x - 6, y - 6, 12]])),
    shape("polyline", { class: "between", points: isPair ? spots.join(" ") : "" }),
    ...points.map((point, at) => pin(spots[at], labels.get(point.row), lean(at), labels.get(point.row) === "B")),
    shape("text", { class: "apart", x: 14, y: 26 },
      metres === null ? "Only one has a position" : `${isPair ? "" : "Up to "}${distance(metres)} apart`),
    shape("path", { class: "scale", d: `M14 ${HEIGHT - 19}v5h${step / perPixel}v-5` }),
    shape("text", { x: 20, y: HEIGHT - 20 }, distance(step)),
  );
}
