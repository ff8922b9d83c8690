// Pans and zooms the map. Tiles are requested only while their box is ticked.
const EQUATOR = 40075017, TILE_PIXELS = 256, DEEPEST_ZOOM = 19;
const [svg, tiles, scale, credit, wanted, address] = ["svg", ".tiles", ".scale", ".credit", "#tiles", "#tile-url"].map(
  (selector) => document.querySelector(`#map ${selector}`),
);
const view = svg.viewBox.baseVal;
const [world, left, north] = ["world", "left", "top"].map((name) => Number(svg.dataset[name]));
const unitsPerPixel = () => view.width / svg.clientWidth;

function drawScale() {
  const stretch = Math.cosh(2 * Math.PI * (0.5 - (north + view.y + view.height / 2) / world));
  const metresPerPixel = (unitsPerPixel() * EQUATOR) / world / stretch;
  const most = 120 * metresPerPixel, power = 10 ** Math.floor(Math.log10(most));
  const metres = power * [5, 2, 1].find((step) => step * power <= most);
  scale.style.width = `${metres / metresPerPixel}px`;
  scale.textContent = metres >= 1000 ? `${metres / 1000} km` : `${+metres.toPrecision(1)} m`;
}

function drawTiles() {
  tiles.replaceChildren();
  credit.hidden = !(wanted.checked && address.value.includes("openstreetmap"));
  if (!wanted.checked) return;
  const z = Math.max(0, Math.min(DEEPEST_ZOOM, Math.round(Math.log2(world / unitsPerPixel() / TILE_PIXELS))));
  const count = 2 ** z, size = world / count;
  for (let x = Math.floor((left + view.x) / size); x * size < left + view.x + view.width; x++) {
    for (let y = Math.floor((north + view.y) / size); y * size < north + view.y + view.height; y++) {
      if (y < 0 || y >= count) continue;
      const href = address.value.replace("{z}", z).replace("{x}", ((x % count) + count) % count).replace("{y}", y);
      const tile = tiles.appendChild(document.createElementNS(svg.namespaceURI, "image"));
      const attributes = { href, x: x * size - left, y: y * size - north, width: size, height: size };
      for (const [name, value] of Object.entries(attributes)) tile.setAttribute(name, value);
    }
  }
}

function draw() {
  drawScale();
  drawTiles();
}

// The point that stays in place is given as shares of the view's width and height.
function zoom(factor, across = 0.5, down = 0.5) {
  if (factor > 1 ? view.width > world : view.width < 100) return;
  view.x += view.width * across * (1 - factor);
  view.y += view.height * down * (1 - factor);
  view.width *= factor;
  view.height *= factor;
  draw();
}

for (const button of document.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(Number(button.dataset.zoom));
for (const mark of svg.querySelectorAll("a")) mark.onclick = () => void (document.querySelector(mark.href.baseVal).open = true);
svg.ondblclick = (event) => {
  const box = svg.getBoundingClientRect();
  zoom(0.5, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
};
svg.onpointermove = (event) => {
  if (event.buttons !== 1) return;
  svg.setPointerCapture(event.pointerId);
  view.x -= event.movementX * unitsPerPixel();
  view.y -= event.movementY * unitsPerPixel();
};
svg.onlostpointercapture = wanted.onchange = address.onchange = window.onresize = draw;
draw();
