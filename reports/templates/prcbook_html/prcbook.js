(() => {
  const root = document.documentElement;
  const all = (selector) => [...document.querySelectorAll(selector)];

  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (root.dataset.theme = system.matches ? "dark" : "light");
  const button = document.querySelector("body > button.theme");
  follow();
  system.addEventListener("change", follow);
  button.hidden = false;
  button.addEventListener("click", () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
  });

  const sections = all("nav.contents a")
    .map((link) => [link, document.getElementById(decodeURIComponent(link.hash.slice(1)))])
    .filter(([, heading]) => heading);
  const markCurrent = () => {
    const passed = sections.filter(([, heading]) => heading.getBoundingClientRect().top < 140);
    const current = passed.at(-1) ?? sections[0];
    for (const [link] of sections) link.ariaCurrent = link === current[0] ? "location" : null;
  };
  markCurrent();
  addEventListener("scroll", markCurrent, { passive: true });

  // The levels of an index stay side by side, unless they would leave no room for the figures.
  const pinRowNames = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const names = [...target.querySelectorAll(".row-name")];
      for (const name of names) name.style.left = "auto";
      const edge = target.firstElementChild.getBoundingClientRect().left;
      const boxes = names.map((name) => name.getBoundingClientRect());
      const fits = boxes.every((box) => box.right - edge < 0.6 * target.clientWidth);
      names.forEach((name, index) => {
        name.style.left = fits ? `${boxes[index].left - edge}px` : "";
      });
    }
  });
  for (const box of all(".scrolls:has(.row-name + .row-name)")) pinRowNames.observe(box);

  // Paper cannot be unfolded or scrolled: open what is closed and shrink what is too wide.
  const PRINTED_WIDTH = 640;
  let undo = [];
  addEventListener("beforeprint", () => {
    for (const details of all("main details:not([open])")) {
      details.open = true;
      undo.push(() => (details.open = false));
    }
    for (const table of all("main table")) {
      const { width } = table.style;
      table.style.width = "min-content";
      const zoom = PRINTED_WIDTH / table.offsetWidth;
      table.style.width = width;
      if (zoom < 1) {
        table.style.zoom = zoom;
        undo.push(() => (table.style.zoom = ""));
      }
    }
  });
  addEventListener("afterprint", () => {
    for (const step of undo) step();
    undo = [];
  });
})();
