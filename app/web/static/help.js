// What children can ask of the referee, and his help in pictures.
import { button, h, sign } from "./dom.js";
import { key } from "./keys.js";
import { post } from "./link.js";
import { art, card } from "./pieces.js";
import { known, nameOf, partsOf, say, text } from "./words.js";

/** @typedef {{card: string, call: string | null}} Choice */
/** @typedef {{player: string, cards: Choice[], hushing: string[], draw: number, last_card: boolean}} Help */

/** @param {boolean} playing */
export function requests(playing) {
  const request = (/** @type {string} */ what, /** @type {string} */ emoji, /** @type {string} */ label, more = {}) =>
    button("", () => post("game/request", { what }), { disabled: !playing, ...more }, sign(emoji), h("span", text(label)));
  return [
    request("whose turn", "👉", "helping.whose-turn"),
    request("again", "👂", "helping.again"),
    request("help", "💡", "helping.help", key("H")),
  ];
}

/** As it is said: "woof". @param {string} call */
const soundOf = (call) => (known(`animal-sound.${call}`) ? text(`animal-sound.${call}`).split(", ")[0] : nameOf(call));

/** @param {string} kind @param {unknown} cards @param {unknown} picture @param {unknown} words */
const tip = (kind, cards, picture, words) => h(`li.${kind}`, h(".offered", cards), h("p", picture, h("span", words)));

/**
 * Cards that need the same sound lie together, above that sound. `symbols` are printed on cards that stand in.
 * A card that is `hushing` brings Red Alert, so not even "last card" may be said with it.
 * @param {Help} help @param {Record<string, string>} symbols
 */
export function helpOf({ player, cards, hushing, draw, last_card: lastCard }, symbols) {
  const shown = (/** @type {Choice} */ { card: face }) => h("span", { "data-symbol": symbols[partsOf(face)[0]] }, card(face));
  const hushes = (/** @type {Choice} */ { card: face }) => lastCard && hushing.includes(face);
  const needing = (/** @type {string | null} */ sound) => cards.filter((each) => each.call === sound && !hushes(each)).map(shown);
  const calls = [...new Set(cards.map(({ call }) => call))].filter((call) => call !== null);
  const silent = needing(null);
  const said = (/** @type {string} */ call) => h("span.said", art(call));
  return h("ul.help", { "aria-label": text("helping.may-lay", { player }) },
    calls.map((call) => tip("sound", needing(call), said(call), soundOf(call))),
    silent.length > 0 && tip("silent", silent, sign("🤫"), text("helping.silence")),
    lastCard && !cards.every(hushes) && tip("last", card("back"), said("last card"), text("table.last-card")),
    cards.some(hushes) && tip("silent", cards.filter(hushes).map(shown), sign("🤐"), text("helping.not-a-word")),
    draw > 0 && tip("draw", [card("back"), h("b", { dir: "ltr" }, `+${draw}`)], null, say("helping.draw", { count: draw })));
}
