// Small DOM verbs. Text only ever enters the page as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const entry of Object.entries(attributes)) node.setAttribute(...entry);
  node.append(...children);
  return node;
}

/** Where a pointer's event fell, in an <svg>'s own units. */
export function locate(svg, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y];
}

/** Leaves unchanged text alone, so that a screen reader does not repeat it at each heartbeat. */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showPicture(image, url) {
  URL.revokeObjectURL(image.src);
  if (url) image.src = url;
  image.hidden = !url;
}

/** How long Approve sleeps: the second half of a double click cannot land on the next proposal. */
export const ARMING_MS = 700;

/** Ignores the later clicks of a double click, and the repeats of a held key. */
export function onPress(button, work) {
  button.addEventListener("click", (event) => event.detail <= 1 && work(event));
  button.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
}
