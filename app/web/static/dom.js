// Builds elements. Text only ever becomes text nodes, so no name can become markup.
import { busy } from "./taps.js";

/** `h("button.go", {onclick}, "Play")`. Children may be nested lists; null and false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const sign = (emoji) => h("span.sign", { "aria-hidden": true }, emoji);

/** It cannot be pressed again until `action` is through. */
export function button(selector, action, ...children) {
  const element = h(`button${selector}`, ...children);
  element.addEventListener("click", () => busy(element, action));
  return element;
}

export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = h("p.toast", { popover: "manual", role: "status" }, text);
  document.body.append(element);
  element.showPopover();
  setTimeout(() => element.remove(), 1500 + 60 * text.length);
}
