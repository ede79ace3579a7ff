// Building elements. Strings only ever become text nodes, so users' text is never markup.

const SVG = "http://www.w3.org/2000/svg";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

function created(create, selector, attributes, children) {
  const [tag, ...names] = selector.split(".");
  const classes = names.length ? names.map((name) => `pbx-${name}`).join(" ") : null;
  return filled(create(tag), { class: classes, ...attributes }, children);
}

/** `html("p.lead")` is a paragraph of the class pbx-lead. */
export function html(selector, attributes = {}, ...children) {
  return created((tag) => document.createElement(tag), selector, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  return created((tag) => document.createElementNS(SVG, tag), selector, attributes, children);
}

export function button(selector, attributes, ...children) {
  return html(`button${selector}`, { type: "button", ...attributes }, ...children);
}

// An unchanged value is not written, which spares the browser most of its layout in a drag.

export function setText(element, text) {
  const node = element.firstChild;
  if (!node) element.append(text);
  else if (node.data !== text) node.data = text;
}

export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === false) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
  }
}

export function show(element, visible) {
  setAttributes(element, { hidden: visible ? null : "" });
}

/** Call `draw(width)` whenever an element has a new width, until `signal` aborts. */
export function onWidth(element, signal, draw) {
  let drawn = 0;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === 0 || contentRect.width === drawn) return;
    drawn = contentRect.width;
    draw(drawn);
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** Mark each element with `data-away` while it is scrolled out of sight, until `signal` aborts. */
export function markAway(elements, signal) {
  const observer = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      target.toggleAttribute("data-away", !isIntersecting);
    }
  });
  for (const element of elements) observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** What has the focus is still being worked, even out of sight. */
export const isAway = (element) => element.matches("[data-away]:not(:focus-within)");

/** A pane that scrolls, and that says so while it has more columns than fit. */
export function scrolling(selector, attributes, content, ...rest) {
  const el = html(selector, attributes, content, ...rest);
  function mark() {
    const hidden = el.scrollWidth - el.clientWidth;
    setAttributes(el, {
      "data-wide": hidden > 1 && "",
      "data-more": hidden - el.scrollLeft > 1 && "",
    });
  }
  // The mark changes the pane's height, which an observer may not do within the same frame.
  const observer = new ResizeObserver(() => requestAnimationFrame(mark));
  observer.observe(el);
  observer.observe(content);
  el.addEventListener("scroll", mark, { passive: true });
  return el;
}

// How far a finger goes sideways before it counts as a drag, in pixels.
const SLOP = 8;

/**
 * Call `move(x, y, first)` with places within an element as a pointer drags. A finger or a pen
 * may be about to scroll, so it moves nothing until it has gone sideways or has tapped.
 */
export function onDrag(element, move) {
  let [box, undecided] = [null, null];
  function report(event, first) {
    // A slide show scales its slides with a transform.
    const zoom = box.width / element.clientWidth;
    move((event.clientX - box.left) / zoom, (event.clientY - box.top) / zoom, first);
  }
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    box = element.getBoundingClientRect();
    undecided = event.pointerType === "mouse" ? null : event;
    if (!undecided) report(event, true);
  });
  element.addEventListener("pointermove", (event) => {
    if (!box || !event.isPrimary) return;
    if (undecided) {
      const across = Math.abs(event.clientX - undecided.clientX);
      if (across < Math.max(SLOP, 2 * Math.abs(event.clientY - undecided.clientY))) return;
      report(undecided, true);
      undecided = null;
    }
    report(event, false);
  });
  element.addEventListener("lostpointercapture", () => {
    box = null;
  });
  // There is no click after a swipe, nor after the touch that stops a scroll.
  element.addEventListener("click", () => {
    if (!undecided) return;
    box = element.getBoundingClientRect();
    report(undecided, true);
    [box, undecided] = [null, null];
  });
  // JupyterLab would take the focus from the handle and give it to the cell.
  element.addEventListener("mousedown", (event) => event.preventDefault());
}

/** A row of buttons of which one is pressed. */
export function switcher(name, choices, choose) {
  const buttons = Object.entries(choices).map(([key, title]) =>
    button("", { "data-choice": key, onclick: () => choose(key) }, title),
  );
  return {
    el: html("div.switch", { role: "group", "aria-label": name }, buttons),
    update(chosen) {
      for (const one of buttons) {
        setAttributes(one, { "aria-pressed": String(one.dataset.choice === chosen) });
      }
    },
  };
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
