// The fields of a form: a box to type in, choices to pick from, or the cells of a matrix.

import { make } from "./dom.js";

function typed({ name, test }) {
  const input = make("input", { type: "text", autocomplete: "off", spellcheck: false });
  input.setAttribute("aria-label", name || "Your answer");
  input.setAttribute("autocapitalize", "off");
  if (test.members) input.placeholder = "Separate with commas";
  if (!("number" in test)) input.className = "pbf-words";
  const write = (value = "") => {
    if (input.value !== value) input.value = value;
  };
  return { control: input, read: () => input.value, write };
}

function picked({ name, test, choices }, place, question) {
  const type = test.members ? "checkbox" : "radio";
  const inputs = choices.map((value) => make("input", { type, value, name: `field-${place}` }));
  const legend = [name, test.members && "Tick all that apply."].filter(Boolean).join(" ");
  const labels = inputs.map((input) => make("label", {}, input, input.value));
  const control = make("fieldset", {}, legend && make("legend", {}, legend), ...labels);
  if (!name) control.setAttribute("aria-label", question || "Your answer");
  const ticked = () => inputs.filter((input) => input.checked).map((input) => input.value);
  function write(value = []) {
    for (const input of inputs) input.checked = [value].flat().includes(input.value);
  }
  return { control, read: () => (test.members ? ticked() : (ticked()[0] ?? "")), write };
}

export function makeFields({ fields, question }) {
  return fields.map((field, i) => (field.choices.length ? picked : typed)(field, i, question));
}

export function layOut(spec, fields) {
  if (spec.rows) {
    const heading = (scope) => (name) => make("th", { scope }, name);
    const head = make("tr", {}, make("td"), ...spec.columns.map(heading("col")));
    const rows = spec.rows.map((name, row) => {
      const cells = fields.slice(row * spec.columns.length, (row + 1) * spec.columns.length);
      const boxes = cells.map(({ control }) => make("td", {}, control));
      return make("tr", {}, heading("row")(name), ...boxes);
    });
    return [make("div", { className: "pbf-matrix" }, make("table", {}, head, ...rows))];
  }
  return fields.map(({ control }, i) => {
    const { name, choices, explorer } = spec.fields[i];
    if (choices.length) return control;
    const note = explorer && make("small", {}, "Follows the explorer above.");
    const label = make("span", {}, name || "Your answer");
    return make("label", { className: "pbf-typed" }, label, control, note);
  });
}
