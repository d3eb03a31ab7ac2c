// The buttons under the table: three for the children, Pause, and the grown-ups' menu.
import { isCameraWanted, needsCamera, toggleCamera } from "./camera-view.js";
import { accuse, endGame, giveFine, newGame, pauseOrGo, redo, setAnyCount, setTop, setTurn, thatCard, thatPlayer, undo } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { endEvening } from "./evening.js";
import { fineReasons } from "./fines.js";
import { requests } from "./help.js";
import { key, showKeys } from "./keys.js";
import { live, view, watch } from "./link.js";
import { ask } from "./pieces.js";
import { doubtMark } from "./questions.js";
import { seats } from "./seating.js";
import { rest } from "./taps.js";
import { text } from "./words.js";

const playing = (game) => !game.winner;
const always = () => true;

/** `action` gets the game as it was when people reached for the tool. */
const tool = (name, emoji, action, needs = playing) => ({ name, emoji, action, needs });

const TOOLS = [
  tool("card", "🃏", thatCard, ({ opened }) => opened),
  tool("who", "🙋", thatPlayer, (game) => game.move),
  tool("accuse", "📣", accuse),
  tool("fine", "✋", giveFine),
  tool("count", "🔢", setAnyCount),
  tool("set-turn", "👉", setTurn),
  tool("top", "🔝", setTop),
  tool("seats", "🪑", seats),
  tool("show-camera", "📷", toggleCamera, (game) => !isCameraWanted() && !needsCamera(game)),
  tool("hide-camera", "📷", toggleCamera, isCameraWanted),
  tool("keys", "⌨️", showKeys, () => matchMedia("(any-pointer: fine)").matches),
  tool("new", "🆕", newGame, always),
  tool("end-evening", "🌙", async () => (await endGame()) && endEvening(), ({ simulated }) => !simulated),
];

const KEYS = { card: "C", accuse: "A" };

const label = (name, emoji) => [sign(emoji), h("span", text(`table.${name}`))];

const toolButtons = (game, choose) =>
  TOOLS.filter(({ needs }) => needs(game)).map((each) => button("", () => choose(each), key(KEYS[each.name]), label(each.name, each.emoji)));

const undoing = () =>
  live(".undoing", ({ game }) => game && [game.undo, game.redo], (offers) => {
    const [latest, undone] = offers ?? [];
    const words = (name, offer) => h("span", text(name), offer && h("small", offer.what));
    return [
      button(".sun.undo.at-once", () => undo(latest), { disabled: !latest, ...key("U") }, sign("↩️"), words("table.undo", latest)),
      undone && button(".redo.at-once", () => redo(undone), key("R"), sign("↪️"), words("table.redo", undone)),
    ];
  });

/** It stays open after Undo, which may be wanted again, or regretted. */
async function grownUps() {
  const { game } = view;
  const chosen = await ask(text("table.grown-ups"), (choose) => [
    undoing(),
    h(".toolbox", toolButtons(game, choose)),
    live("ul.reasons", (v) => v.game?.fines, (fines) => fines?.map(fineReasons)),
  ]);
  await chosen?.action(game);
}

/** Keys press buttons, so the menu's are on the page even while it is shut. */
const forKeys = () =>
  h("div", { hidden: true },
    undoing(),
    live("div", ({ game }) => game && [game.opened, game.winner], (open) => open && toolButtons(view.game, ({ action }) => action(view.game))));

export function tools() {
  const pause = ([paused, winner]) =>
    button(paused ? ".at-once.go" : ".at-once", pauseOrGo, { disabled: Boolean(winner), ...key("Space") }, paused ? label("go", "▶️") : label("pause", "⏸️"));
  const bar = h(".tools",
    live(".requests", ({ game }) => Boolean(game?.opened && game.phase === "playing"), requests),
    live(".doubts", ({ game }) => game?.question, (doubt) => doubt && !doubt.needed && doubtMark(doubt)),
    live(".pause", ({ game }) => game && [game.paused, game.winner], (picked) => picked && pause(picked)),
    h("button.menu", { onclick: grownUps, ...key("M") }, label("grown-ups", "⚙️")),
    forKeys());
  // When two people reach for Undo on two screens, the slower one must not take back something else.
  return watch(bar, ({ game }) => game?.redo?.event, (undone) => undone && rest());
}
