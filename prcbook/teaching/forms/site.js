// What an exported course adds to its forms: progress, and what went wrong at first.

import { button, lastBefore, make } from "./dom.js";
import { verdictOn } from "./form.js";
import { recall, remember, watch } from "./store.js";

function showProgress(holder) {
  const ids = holder.dataset.forms.split(" ");
  const [bar, words] = [make("progress", { max: ids.length }), make("span")];
  bar.setAttribute("aria-hidden", true);
  holder.replaceChildren(bar, words);
  watch(() => {
    bar.value = ids.filter((id) => recall(id).isDone).length;
    words.textContent = `${bar.value} of ${ids.length} done`;
  });
}

function titleOf(host) {
  if (host.spec.kind === "prediction") return `Predict: ${host.spec.question}`;
  const heading = lastBefore(host, "main :is(h2, h3, h4)");
  return host.spec.question && !heading ? host.spec.question : (heading?.textContent ?? "Exercise");
}

function firstMistake(host) {
  const { spec } = host;
  const { first, isDone } = recall(spec.id);
  const verdict = first && verdictOn(spec, first);
  if (verdict?.status !== "wrong") return null;
  const values = verdict.wrong.map((i) =>
    [spec.fields[i].name, [first[i]].flat().join(", ")].filter(Boolean).join(" → "),
  );
  return make(
    "li",
    {},
    make("a", { href: `#${host.id}` }, titleOf(host)),
    make("p", {}, `You first said: ${values.join("; ")}. ${verdict.named}`),
    make("p", {}, isDone ? spec.solution : "This one is still open."),
  );
}

function showRecap(holder, hosts) {
  const ids = hosts.map((host) => host.spec.id);
  const forget = button("Forget my answers on this page", () => {
    if (confirm("Forget all your answers on this page?")) for (const id of ids) remember(id, {});
  });
  const list = make("div");
  holder.replaceChildren(list, forget);
  watch(() => {
    const mistakes = hosts.map(firstMistake).filter(Boolean);
    const isTried = ids.some((id) => recall(id).first);
    const none = isTried ? "Nothing so far." : "You have not answered anything here yet.";
    list.replaceChildren(mistakes.length ? make("ul", {}, ...mistakes) : make("p", {}, none));
  });
}

const hosts = [...document.querySelectorAll("prcbook-form")];
for (const [place, host] of hosts.entries()) host.id = `question-${place + 1}`;
for (const holder of document.querySelectorAll(".course-progress")) showProgress(holder);
for (const holder of document.querySelectorAll(".course-recap")) showRecap(holder, hosts);
