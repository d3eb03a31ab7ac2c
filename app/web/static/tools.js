// The buttons under the table: the few that a game needs, and the rest under More.
import { accuse, endGame, giveFine, newGame, pauseOrGo, redo, setAnyCount, setTop, setTurn, thatCard, thatPlayer, undo } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { endEvening } from "./evening.js";
import { key, showKeys } from "./keys.js";
import { live, view, watch } from "./link.js";
import { pick } from "./pickers.js";
import { seats } from "./seating.js";
import { rest } from "./taps.js";
import { text } from "./words.js";

const playing = (game) => !game.winner;
const always = () => true;

/** `action` gets the game as it was when people reached for the tool. */
const tool = (name, emoji, action, needs = playing) => ({ name, emoji, action, needs });

const MORE = [
  tool("who", "🙋", thatPlayer, (game) => game.move),
  tool("count", "🔢", setAnyCount),
  tool("set-turn", "👉", setTurn),
  tool("top", "🔝", setTop),
  tool("fine", "✋", giveFine),
  tool("seats", "🪑", seats),
  tool("new", "🆕", newGame, always),
  tool("end-evening", "🌙", async () => (await endGame()) && endEvening(), ({ simulated }) => !simulated),
  tool("keys", "⌨️", showKeys, () => matchMedia("(any-pointer: fine)").matches),
];

async function more(game) {
  const offered = MORE.filter(({ needs }) => needs(game));
  const chosen = await pick(text("table.more"), offered.map((each) => [each, label(each)]));
  await chosen?.action(game);
}

const KEYS = { card: "C", accuse: "A", go: "Space", pause: "Space", more: "M" };

const mainTools = (game) => [
  tool("card", "🃏", thatCard, ({ opened }) => opened),
  tool("accuse", "📣", accuse),
  game.paused ? tool("go", "▶️", pauseOrGo) : tool("pause", "⏸️", pauseOrGo),
  tool("more", "⋯", more, always),
];

const label = ({ name, emoji }) => [sign(emoji), text(`table.${name}`)];

function undoing({ undo: latest, redo: undone }) {
  const words = (key, offer) => h("span", text(key), offer && h("small", offer.what));
  return [
    button(".sun.undo.at-once", () => undo(latest), { disabled: !latest, ...key("U") }, sign("↩️"), words("table.undo", latest)),
    undone && button(".redo.at-once", () => redo(undone), key("R"), sign("↪️"), words("table.redo", undone)),
  ];
}

export function tools() {
  const bar = h(".tools",
    live(".undoing", ({ game }) => game && { undo: game.undo, redo: game.redo }, (offers) => offers && undoing(offers)),
    live(".others", ({ game }) => game && [game.paused, game.opened, game.winner], (picked) =>
      picked && mainTools(view.game).map((each) =>
        button(each.action === pauseOrGo ? ".at-once" : "", () => each.action(view.game), { disabled: !each.needs(view.game), ...key(KEYS[each.name]) }, label(each)))));
  // When two people reach for Undo on two screens, the slower one must not take back something else.
  return watch(bar, ({ game }) => game?.redo?.event, (undone) => undone && rest());
}
