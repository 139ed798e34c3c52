// Building the page. Strings only ever become text nodes, so that nothing a caller says can become markup.

export const $ = (selector, within = document) => within.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** h("p.quiet", {title: "…", onclick, "--level": 0.5}, "text", child) */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag), attributes, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#icon-${name}` }));

export const badge = ({ tone, sign, text }) =>
  h("span.badge", { "data-tone": tone }, sign && icon(sign), text);

export const callout = ({ tone, sign, text }, ...detail) =>
  h("div.callout", { "data-tone": tone }, icon(sign), h("div", null, h("strong", null, text), detail));

/** Show one message at the top of the page, or with no arguments take it away. */
export function notify(text, remedy, tone = "bad") {
  const sign = tone === "good" ? "check" : "alert";
  redraw($("#notice"), [text, remedy], () => text && callout({ tone, sign, text }, remedy));
}

const shown = new WeakMap();

/** Redraw only if `data` changed, and keep the focus on the control with the same `data-key`. */
export function redraw(element, data, draw) {
  const latest = JSON.stringify(data);
  if (shown.get(element) === latest) return;
  shown.set(element, latest);
  keepingFocus(element, () => fill(element, draw(data)));
}

export function keepingFocus(element, change) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  change();
  if (key) $(`[data-key="${CSS.escape(key)}"]`, element)?.focus({ preventScroll: true });
}
