// Making elements. Children that are texts stay texts.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (text, onclick) => make("button", { type: "button", onclick }, text);

export function lastBefore(element, selector) {
  return [...document.querySelectorAll(selector)].findLast(
    (other) => other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
}
