// The things of the game, and the controls that several pages share.
import { button, fill, h } from "./dom.js";
import { view, watch } from "./link.js";
import { cardName, known, nameOf, partsOf, text, words } from "./words.js";

export const art = (name, selector = "") => h(`img${selector}`, { src: `/art/${encodeURIComponent(name)}`, alt: "" });

export function card(face) {
  if (!face) return h("span.card.blank", "?");
  const [animal, colour] = partsOf(face);
  const label = { role: "img", "aria-label": cardName(face) };
  return face === "back" ? h("span.card.back", label) : h(`span.card.${colour ?? "wild"}`, label, art(animal));
}

const COLOURS = 10;

/** `places` are everybody's names, in the order that gives each a colour. */
export const colourOf = (player, places) => `p${Math.max(0, places.indexOf(player)) % COLOURS}`;

/** A child's own, as an emoji. Whoever has none, or the same as an earlier player, borrows one that is free. */
export function animalOf(player, places) {
  const known = view.choices.child_animals, names = places.includes(player) ? places : [...places, player];
  const own = names.map((name) => (Object.hasOwn(known, name) ? known[name] : null));
  const free = Object.values(words.animals).filter((animal) => !own.includes(animal));
  return own.map((animal, place) => (animal && own.indexOf(animal) === place ? animal : free.shift() ?? animal))[names.indexOf(player)];
}

export const badge = (player, places) =>
  watch(h(`span.badge.${colourOf(player, places)}`, { "aria-hidden": true }), () => animalOf(player, places), (animal, element) => fill(element, animal));

export const who = (player, places) => h("span.who", badge(player, places), h("bdi", player));

/** In the alphabet of the page's language, with Ben 2 before Ben 10. */
export function byName(children) {
  const order = new Intl.Collator(document.documentElement.lang, { numeric: true });
  return children.toSorted((one, other) => order.compare(one.name, other.name));
}

/** What people call a sign such as ⇄. A number stays as it is. */
export const symbolName = (symbol) => (known(`symbol.${symbol}`) ? text(`symbol.${symbol}`) : symbol);

/** Which symbol is which animal, when another game's cards stand in. */
export function legend(symbols) {
  const chip = ([animal, symbol]) => h("li.chip", h("b", { dir: "ltr", title: symbolName(symbol) }, symbol), "=", art(animal), nameOf(animal));
  return Object.keys(symbols).length > 0 && h("ul.legend", Object.entries(symbols).map(chip));
}

export const iconButton = (emoji, label, action, more = {}) =>
  button(".round", action, { "aria-label": label, title: label, ...more }, emoji);

export function toggle(label, checked, change, hint) {
  const input = h("input", { type: "checkbox", checked, onchange: () => change(input.checked) });
  return h("label.switch", input, h("span", label, hint && h("small", hint)));
}

/** `options` are pairs of a value and its label. */
export function select(label, options, chosen, change) {
  const option = ([value, name]) => h("option", { selected: value === chosen }, name);
  const menu = h("select", { onchange: () => change(options[menu.selectedIndex][0]) }, options.map(option));
  return h("label.field", h("span", label), menu);
}

export function stepper(label, value, [min, max], change, step = 1) {
  const input = h("input", { type: "number", value, min, max, "aria-label": label, onchange: () => move(0) });
  function move(by) {
    value = Math.min(max, Math.max(min, Math.round(input.value === "" ? value : input.valueAsNumber) + by));
    input.value = value;
    change(value);
  }
  const nudge = (emoji, key, by) => h("button.round", { "aria-label": text(key), onclick: () => move(by) }, emoji);
  return h("span.stepper", nudge("−", "page.fewer", -step), input, nudge("+", "page.more", step));
}

/** A line of text with its button. What was typed stays if `submit` is refused. */
export function entry(label, action, submit) {
  const input = h("input", { placeholder: label, "aria-label": label, required: true, dir: "auto", autocomplete: "off" });
  async function onsubmit(event) {
    event.preventDefault();
    const typed = input.value.trim();
    input.value = "";
    await submit(typed).catch((refusal) => {
      input.value ||= typed;
      throw refusal;
    });
  }
  return h("form.entry", { onsubmit }, input, h("button.sun", action));
}

/** In place of `closedby`, which closes a dialog at the second half of the double tap that opened it. */
function closesFromOutside(dialog) {
  let beganOutside = false;
  dialog.addEventListener("pointerdown", ({ target, clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    beganOutside = target === dialog && !(left <= x && x <= right && top <= y && y <= bottom);
  });
  dialog.addEventListener("click", ({ target }) => beganOutside && target === dialog && dialog.close());
}

/** A dialog. `build` gets the function that closes it with an answer; closing it otherwise answers undefined. */
export function ask(title, build) {
  return new Promise((resolve) => {
    const dialog = h("dialog.sheet", { onclose: () => answer() });
    closesFromOutside(dialog);
    function answer(value) {
      dialog.remove();
      resolve(value);
    }
    const close = iconButton("✕", text("page.close"), () => answer());
    document.body.append(fill(dialog, h("header", h("h2", title), close), h(".stack", build(answer))));
    dialog.showModal();
  });
}

/** Part of a dialog about something that another screen may rename or erase meanwhile. */
export const onlyWhile = (isThere, close) => watch(h("div"), isThere, (there) => there || close());

/** `options` are pairs of a value and what its button shows. */
export const choices = (options, choose) =>
  h(".choices", options.map(([value, shown]) => button("", () => choose(value), shown)));

export const confirm = (title) =>
  ask(title, (answer) => choices([[true, ["👍 ", text("page.yes")]], [false, ["✋ ", text("page.no")]]], answer));
