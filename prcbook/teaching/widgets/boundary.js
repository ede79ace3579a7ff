// The movable boundary: which side each patient is on, and the four counts that follow.

const SIZE = 400;
const MARGIN = { left: 40, right: 8, top: 8, bottom: 40 };
const INNER = SIZE - MARGIN.left - MARGIN.right;
const ARM = 70;
const CELLS = { tn: "TN, cleared", fp: "FP, false alarm", fn: "FN, missed", tp: "TP, found" };

const LAYOUT = `
<svg viewBox="0 0 ${SIZE} ${SIZE}" role="img" aria-label="Patients by two markers, and the boundary">
  <svg x="${MARGIN.left}" y="${MARGIN.top}" width="${INNER}" height="${INNER}">
    <g data-part="side"><rect class="pbt-side" y="-2000" width="4000" height="4000"/></g>
    <g data-part="patients"></g>
    <g data-part="line">
      <path class="pbt-line" d="M0 -2000V2000"/>
      <path class="pbt-arm" d="M0 0H${ARM}"/>
      <circle class="pbt-knob" data-part="knob" cx="${ARM}" r="10"/>
    </g>
    <rect class="pbt-frame" width="${INNER}" height="${INNER}"/>
  </svg>
  <g data-part="ticks"></g>
  <text x="${MARGIN.left + INNER / 2}" y="${SIZE - 5}">Marker A</text>
  <text transform="translate(12 ${MARGIN.top + INNER / 2}) rotate(-90)">Marker B</text>
</svg>
<div class="pbt-panel">
  <p class="pbt-quiet">▲ sick, ○ healthy. Mistakes are large and orange. The shaded side is called
    sick. Drag to move the line, and drag the knob to turn it.</p>
  <label class="pbt-slider">Move <input type="range" data-trait="offset" step="0.05"></label>
  <label class="pbt-slider">Turn
    <input type="range" data-trait="angle" min="-180" max="180" step="1"></label>
  <p class="pbt-lead" data-part="mistakes" role="status"></p>
  <table class="pbt-matrix">
    <tr><td></td><th scope="col">Called healthy</th><th scope="col">Called sick</th></tr>
    <tr><th scope="row">Truly healthy</th><td data-cell="tn"></td><td data-cell="fp"></td></tr>
    <tr><th scope="row">Truly sick</th><td data-cell="fn"></td><td data-cell="tp"></td></tr>
  </table>
  <table class="pbt-rates" data-part="rates"></table>
</div>`;

function added(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function rate(part, whole) {
  const share = whole ? `${Number(((100 * part) / whole).toFixed(1))}%` : "undefined";
  return `${share} (${part}/${whole})`;
}

function render({ model, el }) {
  const { points, sick, centre, range, slack, rates } = model.get("_scene");
  const root = added(el, "div", { class: "pbt pbt-boundary" });
  root.innerHTML = LAYOUT;
  const part = (name) => root.querySelector(`[data-part=${name}]`);
  const [low, high] = range;
  const scale = INNER / (high - low);
  const place = ([a, b]) => [(a - low) * scale, (high - b) * scale];

  for (let tick = low; tick <= high; tick += Math.ceil((high - low) / 12)) {
    const [x, y] = place([tick, tick]);
    added(part("ticks"), "text", { x: MARGIN.left + x, y: MARGIN.top + INNER + 15 }, tick);
    added(part("ticks"), "text", { x: MARGIN.left - 11, y: MARGIN.top + y + 4 }, tick);
  }
  const marks = points.map((point, index) => {
    const holder = added(part("patients"), "g", { transform: `translate(${place(point)})` });
    const mark = sick[index]
      ? added(holder, "path", { d: "M0 -4L3.6 2.8H-3.6Z", class: "pbt-sick" })
      : added(holder, "circle", { r: 2.9, class: "pbt-healthy" });
    return mark;
  });
  const cells = Object.entries(CELLS).map(([name, meaning]) => {
    const cell = root.querySelector(`[data-cell=${name}]`);
    const count = added(cell, "b");
    added(cell, "small", {}, meaning);
    return [name, count];
  });
  const figures = rates.map(([title, above, below]) => {
    const row = added(part("rates"), "tr");
    added(row, "th", { scope: "row" }, title);
    return [added(row, "td"), above, below];
  });
  const sliders = [...root.querySelectorAll("[data-trait]")];
  const reach = Math.ceil((high - low) * 0.7);
  Object.assign(sliders[0], { min: -reach, max: reach });

  const direction = () => {
    const turn = (model.get("angle") * Math.PI) / 180;
    return [Math.cos(turn), Math.sin(turn)];
  };
  const along = ([a, b], [x, y]) => (a - centre[0]) * x + (b - centre[1]) * y;
  const pivot = () => direction().map((step, axis) => centre[axis] + step * model.get("offset"));

  function draw() {
    const counts = { tp: 0, fp: 0, fn: 0, tn: 0 };
    const [facing, offset] = [direction(), model.get("offset")];
    points.forEach((point, index) => {
      const called = along(point, facing) >= offset - slack;
      const right = called === sick[index];
      counts[(right ? "t" : "f") + (called ? "p" : "n")] += 1;
      marks[index].classList.toggle("pbt-wrong", !right);
    });
    const transform = `translate(${place(pivot())}) rotate(${-model.get("angle")})`;
    for (const name of ["side", "line"]) part(name).setAttribute("transform", transform);
    for (const [name, count] of cells) count.textContent = counts[name];
    const sum = (names) => names.reduce((total, name) => total + counts[name], 0);
    const mistakes = sum(["fp", "fn"]);
    part("mistakes").textContent = `${mistakes} ${mistakes === 1 ? "mistake" : "mistakes"} in all`;
    for (const [cell, above, below] of figures) cell.textContent = rate(sum(above), sum(below));
    for (const slider of sliders) slider.value = model.get(slider.dataset.trait);
  }

  function change(values) {
    for (const [name, value] of Object.entries(values)) model.set(name, value);
    model.save_changes();
  }

  // Plain keys are for the sliders; JupyterLab would fold the section or move among cells.
  root.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    if (!isShortcut && event.key !== "Escape") event.stopPropagation();
  });
  for (const slider of sliders) {
    const trait = slider.dataset.trait;
    slider.addEventListener("input", () => change({ _moving: true, [trait]: +slider.value }));
    slider.addEventListener("change", () => change({ _moving: false }));
  }

  const plot = root.querySelector("svg");
  let turnsAbout = null;
  function follow(event) {
    const inverse = plot.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(inverse);
    const at = [low + (x - MARGIN.left) / scale, high - (y - MARGIN.top) / scale];
    if (turnsAbout) {
      const turn = Math.atan2(at[1] - turnsAbout[1], at[0] - turnsAbout[0]);
      model.set("angle", Math.round((turn * 180) / Math.PI));
    }
    const offset = Math.round(20 * along(turnsAbout ?? at, direction())) / 20;
    change({ _moving: true, offset: Math.max(-reach, Math.min(reach, offset)) });
  }
  plot.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    turnsAbout = event.target === part("knob") ? pivot() : null;
    plot.setPointerCapture(event.pointerId);
    follow(event);
  });
  plot.addEventListener("pointermove", (event) => {
    if (plot.hasPointerCapture(event.pointerId)) follow(event);
  });
  plot.addEventListener("lostpointercapture", () => change({ _moving: false }));

  const events = ["change:angle", "change:offset"];
  for (const name of events) model.on(name, draw);
  draw();
  return () => {
    for (const name of events) model.off(name, draw);
  };
}

export default { render };
