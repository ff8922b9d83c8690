// The map of the review page and the report, in Web Mercator. Nothing is fetched until tiles are turned on.
const [TILE, MAX_TILE_ZOOM, MAX_ZOOM, EQUATOR_METRES] = [256, 19, 22, 40_075_017];
const [MARK, SLACK, DOUBLE_MS, MOST_NAMED] = [26, 8, 400, 60];

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// As shares of the world's width. The world is cut opposite `middle`, so that longitude 180 splits no city.
function project(point, middle) {
  point.x = (point.lon - 360 * Math.round((point.lon - middle) / 360)) / 360 + 0.5;
  point.y = 0.5 - Math.asinh(Math.tan((Math.max(-85, Math.min(85, point.lat)) * Math.PI) / 180)) / (2 * Math.PI);
}

export class MapView {
  // `root` is the markup of map.html. With `patient`, a click waits to see whether it is half of a double click.
  constructor(root, { patient = false, onDot = null } = {}) {
    const part = (name) => root.querySelector(`.map-${name}`);
    [this.svg, this.wanted, this.address, this.refusal, this.credit] =
      ["view", "wanted", "address", "refusal", "credit"].map(part);
    [this.tiles, this.ground, this.pins] = [shape("g"), shape("g"), shape("g")];
    this.svg.append(this.tiles, this.ground, this.pins);
    Object.assign(this, { patient, onDot, dots: [], lines: [], marks: [], focus: [] });
    part("in").onclick = () => this.zoom(2);
    part("out").onclick = () => this.zoom(0.5);
    part("all").onclick = () => this.fit();
    this.wanted.onchange = this.address.onchange = () => {
      this.refusal.hidden = true;
      this.tiles.replaceChildren();
      this.draw();
    };
    this.listen();
    new ResizeObserver(() => this.svg.clientWidth !== this.width && this.fit()).observe(this.svg);
  }

  // Points have `lat` and `lon`. Dots have a `name`, and may be `linked`. Lines are pairs of dots or marks.
  // Marks have a `label`, a `name`, a `kind` and `open()`. The first view holds them and the `focus`.
  show({ dots = [], lines = [], marks = [], focus = [] }) {
    Object.assign(this, { dots, lines, marks, focus: [...marks, ...focus] });
    for (const points of [dots, marks]) for (const point of points) project(point, this.focus[0].lon);
    for (const mark of marks) {
      const attributes = { class: `mark ${mark.kind ?? ""}`, tabindex: 0, role: "button", "aria-label": mark.name };
      const parts = [shape("title", {}, mark.name), shape("circle", { r: MARK / 2 - 1 }), shape("text", { y: 4 }, mark.label)];
      mark.node = Object.assign(shape("g", attributes, ...parts), { mark });
      mark.node.onkeydown = (event) => event.key === "Enter" && mark.open?.();
    }
    this.pins.replaceChildren(...marks.map((mark) => mark.node));
    this.fit();
  }

  fit() {
    [this.width, this.height] = [this.svg.clientWidth, this.svg.clientHeight];
    if (!this.width || !this.focus.length) return;
    const [[west, east], [north, south]] = ["x", "y"].map((axis) =>
      [Math.min, Math.max].map((extreme) => this.focus.reduce((most, point) => extreme(most, point[axis]), this.focus[0][axis])));
    this.centre = { x: (west + east) / 2, y: (north + south) / 2 };
    this.size = Math.min((this.width - 90) / (east - west), (this.height - 90) / (south - north), TILE * 2 ** MAX_TILE_ZOOM);
    this.zoom(1);
  }

  // The pixel at `x`, `y` stays where it is.
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const size = Math.max(TILE, Math.min(TILE * 2 ** MAX_ZOOM, this.size * factor));
    this.centre.x += (x - this.width / 2) * (1 / this.size - 1 / size);
    this.centre.y += (y - this.height / 2) * (1 / this.size - 1 / size);
    this.size = size;
    this.spread();
    this.draw();
  }

  pixel({ x, y }) {
    return [(x - this.centre.x) * this.size + this.width / 2, (y - this.centre.y) * this.size + this.height / 2];
  }

  holds([x, y], margin = 0) {
    return x >= margin && y >= margin && x <= this.width - margin && y <= this.height - margin;
  }

  // A mark that would cover another moves out along a spiral, so that each can be reached.
  spread() {
    const taken = [];
    for (const mark of this.marks) {
      const [x, y] = this.pixel(mark);
      for (let turn = 0; turn < 2000; turn++) {
        mark.shift = [Math.cos, Math.sin].map((along) => 7 * Math.sqrt(turn) * along(2.4 * turn));
        const spot = [x + mark.shift[0], y + mark.shift[1]];
        const isFree = taken.every(([a, b]) => Math.hypot(a - spot[0], b - spot[1]) >= MARK);
        if (isFree && (this.holds(spot, MARK / 2) || !this.holds([x, y]))) break;
      }
      taken.push([x + mark.shift[0], y + mark.shift[1]]);
    }
  }

  listen() {
    let press, tap;
    const spot = ({ clientX, clientY }) => {
      const box = this.svg.getBoundingClientRect();
      return [clientX - box.left, clientY - box.top];
    };
    const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    this.svg.onpointerdown = (event) => {
      if (event.button) return;
      press = { at: spot(event), centre: { ...this.centre }, mark: event.target.closest(".mark")?.mark };
      this.svg.setPointerCapture(event.pointerId);
    };
    this.svg.onpointermove = (event) => {
      if (!press || !(press.moved ||= apart(spot(event), press.at) > SLACK)) return;
      const [x, y] = spot(event).map((to, axis) => (to - press.at[axis]) / this.size);
      this.centre = { x: press.centre.x - x, y: press.centre.y - y };
      this.frame ||= requestAnimationFrame(() => this.draw());
    };
    this.svg.onpointercancel = () => (press = null);
    this.svg.onpointerup = (event) => {
      const { at, mark, moved } = press ?? { moved: true };
      press = null;
      if (moved) return;
      const open = () => (mark ? mark.open?.() : this.openDot(at));
      if (tap && event.timeStamp - tap.time < DOUBLE_MS && apart(at, tap.at) < 2 * SLACK) {
        this.patient ? clearTimeout(tap.timer) : tap.open(); // An impatient map's clicks toggle.
        tap = null;
        return this.zoom(2, ...at);
      }
      tap = { at, open, time: event.timeStamp, timer: this.patient ? setTimeout(open, DOUBLE_MS) : open() };
    };
  }

  openDot([x, y]) {
    const distance = (dot) => Math.hypot(...this.pixel(dot).map((at, axis) => at - [x, y][axis]));
    const [nearest] = this.dots.filter((dot) => distance(dot) < MARK / 2).sort((a, b) => distance(a) - distance(b));
    if (nearest) this.onDot?.(nearest);
  }

  draw() {
    this.frame = null;
    if (!this.size) return;
    const cells = new Set();
    const seen = this.dots.filter((dot) => {
      const at = this.pixel(dot);
      return this.holds(at) && cells.size < cells.add((at[0] >> 1) * 8192 + (at[1] >> 1) * 2 + !!dot.linked).size;
    });
    const dots = (linked) => seen.filter((dot) => !!dot.linked === linked).map((dot) => `M${this.pixel(dot)}h0`).join("");
    const isSeen = ([a, b]) => (this.holds(a) || this.holds(b)) && Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) > 4;
    const lines = this.lines.map((ends) => ends.map((end) => this.pixel(end))).filter(isSeen);
    const spots = this.marks.map((mark) => this.pixel(mark).map((at, axis) => at + mark.shift[axis]));
    this.marks.forEach((mark, at) => mark.node.setAttribute("transform", `translate(${spots[at]})`));
    this.svg.classList.toggle("crowded", seen.length > 1500);
    this.ground.replaceChildren(
      shape("path", { class: "lines", d: lines.map(([a, b]) => `M${a}L${b}`).join("") }),
      shape("path", { class: "dots", d: dots(false) }),
      shape("path", { class: "dots linked", d: dots(true) }),
      shape("path", { class: "stems", d: this.marks.map((mark, at) => `M${this.pixel(mark)}L${spots[at]}`).join("") }),
      ...(seen.length <= MOST_NAMED ? this.names(seen, spots) : []),
      ...this.scale(),
    );
    this.drawTiles();
  }

  // Where a name would cover nothing.
  *names(dots, spots) {
    const taken = spots.map(([x, y]) => [x - MARK / 2, y, MARK]);
    for (const dot of dots) {
      const [x, y] = this.pixel(dot);
      const name = dot.name.length > 26 ? `${dot.name.slice(0, 25)}…` : dot.name;
      const width = 6.5 * name.length;
      const isFree = (start) => this.holds([start, y + 40]) && this.holds([start + width, y - 8]) &&
        !taken.some(([a, b, length]) => Math.abs(b - y) < 18 && start < a + length && a < start + width);
      const start = [x + 7, x - 7 - width].find(isFree);
      if (!start) continue;
      taken.push([start, y, width]);
      yield shape("text", start > x ? { x: start, y: y + 4 } : { x: x - 7, y: y + 4, "text-anchor": "end" }, name);
    }
  }

  *scale() {
    const perPixel = EQUATOR_METRES / this.size / Math.cosh(2 * Math.PI * (0.5 - this.centre.y));
    const decade = 10 ** Math.floor(Math.log10(100 * perPixel));
    const metres = decade * [5, 2, 1].find((times) => times * decade <= 100 * perPixel);
    yield shape("path", { class: "bar", d: `M10 ${this.height - 15}v5h${metres / perPixel}v-5` });
    yield shape("text", { class: "scale", x: 15, y: this.height - 16 }, metres < 1000 ? `${+metres.toFixed(1)} m` : `${metres / 1000} km`);
  }

  drawTiles() {
    this.credit.hidden = !(this.wanted.checked && this.address.value.includes("openstreetmap"));
    if (!this.wanted.checked) return;
    const z = Math.min(MAX_TILE_ZOOM, Math.round(Math.log2(this.size / TILE)));
    const [count, side, [left, top]] = [2 ** z, this.size / 2 ** z, this.pixel({ x: 0, y: 0 })];
    const old = new Map([...this.tiles.children].map((image) => [image.id, image]));
    for (let x = Math.floor(-left / side); left + x * side < this.width; x++) {
      for (let y = Math.max(0, Math.floor(-top / side)); top + y * side < this.height && y < count; y++) {
        const id = `tile-${z}-${x}-${y}`;
        const image = old.get(id) ?? this.tiles.appendChild(this.tile(id, { z, x: ((x % count) + count) % count, y }));
        const place = { x: left + x * side, y: top + y * side, width: side, height: side };
        for (const [name, value] of Object.entries(place)) image.setAttribute(name, value);
        old.delete(id);
      }
    }
    for (const image of old.values()) image.remove();
  }

  tile(id, place) {
    const image = shape("image", { id, href: this.address.value.replace(/\{([zxy])\}/g, (_, name) => place[name]) });
    image.addEventListener("error", () => {
      image.classList.add("refused");
      this.refusal.hidden = false;
    });
    return image;
  }
}
