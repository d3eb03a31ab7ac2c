// People have the last word: what each correction asks, and what it sends.
import { toast } from "./dom.js";
import { post, view } from "./link.js";
import { people, pick, pickCard, pickCount } from "./pickers.js";
import { confirm } from "./pieces.js";
import { say, text, words } from "./words.js";

/** Nothing is sent if a dialog on the way was closed without an answer. */
export async function correct(correction) {
  if (!view.game || Object.values(correction).includes(undefined)) return;
  const { said } = await post("game/correct", correction);
  if (said) toast(said);
}

/** Asks for a player, then for whatever `more` needs about him. */
async function aboutPlayer(kind, title, more = async () => ({})) {
  const player = await pick(text(title), people());
  if (player !== undefined) await correct({ kind, player, ...(await more(player)) });
}

const mistakes = () => words.mistakes.map((mistake) => [mistake, text(`mistake.${mistake}`)]);

export const undo = ({ event, part }) => correct({ kind: "undo", event, part });
export const redo = ({ event }) => correct({ kind: "redo", event });
export const pauseOrGo = () => correct({ kind: view.game.paused ? "go" : "pause" });
export const setCount = async (player, least) => correct({ kind: "count", player, count: await pickCount(player, least) });
export const setTop = async () => correct({ kind: "top", card: await pickCard(text("table.ask-top")) });
export const setTurn = () => aboutPlayer("turn", "table.ask-turn");
export const setAnyCount = () => aboutPlayer("count", "table.ask-whose", async (player) => ({ count: await pickCount(player) }));

export const giveFine = () =>
  aboutPlayer("fine", "table.ask-fined", async (player) => ({ mistake: await pick(say("table.ask-mistake", { player }), mistakes()) }));

export const accuse = () =>
  aboutPlayer("accuse", "table.ask-accuser", async (player) => ({ other: await pick(say("table.ask-accused", { player }), people(player)) }));

// The move is the one that was on the page at the tap, whatever is played while the dialog is open.
export async function thatCard({ card: move }) {
  if (!move) return setTop();
  await correct({ kind: "card", event: move.event, card: await pickCard(text("table.ask-card"), move.what) });
}

export async function thatPlayer({ move }) {
  await correct({ kind: "who", event: move.event, player: await pick(text("table.ask-who"), people(), move.what) });
}

export const inPlay = (game) => ["playing", "paused"].includes(game?.phase) && !game.simulated;

/** Tells whether people went through with it. */
export async function endGame() {
  if (!view.game) return true;
  if (inPlay(view.game) && !(await confirm(text("table.ask-new")))) return false;
  await post("game/end");
  return true;
}

export async function newGame() {
  if (await endGame()) location.hash = "#/";
}
