// The recommender: buttons for the answers, and the advice that Python worked out for each case.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function render({ model, el }) {
  const { questions, cases, texts } = model.get("_sheet");
  const buttons = [];
  const groups = questions.map(([name, text, choices]) => {
    const row = choices.map(([value, title]) => {
      const onclick = () => {
        model.set("answers", { ...model.get("answers"), [name]: value });
        model.save_changes();
      };
      const button = make("button", { type: "button", onclick }, title);
      buttons.push({ name, value, button });
      return button;
    });
    return make("fieldset", { name }, make("legend", {}, text), ...row);
  });
  const advice = make("div", { className: "pbt-advice", ariaLive: "polite" });
  el.append(make("div", { className: "pbt pbt-recommender" }, make("div", {}, ...groups), advice));

  function draw() {
    const answers = model.get("answers");
    for (const { name, value, button } of buttons) {
      button.setAttribute("aria-pressed", answers[name] === value);
    }
    // One class has no others to be weighed against.
    groups.find((group) => group.name === "weighting").disabled = answers.classes === "one";
    const place = questions.reduce(
      (before, [name, , choices]) =>
        before * choices.length + choices.findIndex(([value]) => value === answers[name]),
      0,
    );
    const [headline, code, ...reasons] = cases[place].map((index) => texts[index]);
    advice.replaceChildren(
      make("p", { className: "pbt-lead" }, headline),
      make("ul", {}, ...reasons.map((reason) => make("li", {}, reason))),
      make("pre", {}, code),
    );
  }

  model.on("change:answers", draw);
  draw();
  return () => model.off("change:answers", draw);
}

export default { render };
