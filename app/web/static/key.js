// Which of another game's cards stands in for which animal, as a page to print and put on the table.
import { button, h, sign } from "./dom.js";
import { live } from "./link.js";
import { art, symbolName } from "./pieces.js";
import { known, nameOf, text } from "./words.js";

/** @param {string} edition */
export const takeOut = (edition) => known(`key.take-out-${edition}`) && h("p.note", text(`key.take-out-${edition}`));

/** @param {[string, string]} pair an animal, and what is printed on its card */
const tile = ([animal, symbol]) =>
  h("li.panel",
    h("b", { dir: "ltr" }, symbol),
    art(animal),
    h("span", nameOf(animal), symbolName(symbol) !== symbol && h("small.hint", symbolName(symbol))));

/** @param {[string, Record<string, string>]} chosen the edition and its symbols */
const sheet = ([edition, symbols]) => [h("ul", Object.entries(symbols).map(tile)), takeOut(edition)];

export const keyPage = () =>
  h(".stack.key",
    h("h1", text("key.title")),
    h(".row",
      button(".sun", () => print(), sign("🖨️"), text("key.print")),
      h("a.button", { href: "#/set-up/deck" }, text("page.done"))),
    live(".stack", (/** @type {any} */ v) => [v.settings.edition, v.choices.symbols], sheet));
