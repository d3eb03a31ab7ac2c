// The dialogs in which people name a player, a card or a number. Closed without an answer, each gives undefined.
import { button, h } from "./dom.js";
import { view } from "./link.js";
import { ask, card, choices, legend, stepper, who } from "./pieces.js";
import { say, text } from "./words.js";

const COUNTS_OFFERED = 20;

export const people = (except) =>
  view.game.players.filter((name) => name !== except).map((name) => [name, who(name, view.game.places)]);

export const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => [from + index, String(from + index)]);

/** `what` names the move that the answer will change. */
const changes = (what) => what && h("p.hint", say("table.changes", { what }));

export const pick = (title, options, what) => ask(title, (answer) => [changes(what), choices(options, answer)]);

export const pickCard = (title, what) =>
  ask(title, (answer) => [
    changes(what),
    h(".cards", view.game.faces.map((face) => button(".bare", () => answer(face), card(face)))),
    legend(view.game.symbols),
  ]);

export function pickCount(player, least = 0) {
  let count = Math.max(least, view.game.hands[player] ?? 0);
  return ask(say("table.ask-count", { player }), (answer) => [
    choices(numbers(least, least + COUNTS_OFFERED - 1), answer),
    h(".choices",
      stepper(text("table.count"), count, [least, 199], (now) => (count = now)),
      button(".go", () => answer(count), text("page.done"))),
  ]);
}
