// People have the last word: the tools under the table, and the questions that doubts raise.
import { button, h, sign, toast } from "./dom.js";
import { live, post, save, view } from "./link.js";
import { picture } from "./picture.js";
import { ask, card, choices, confirm, entry, iconButton, legend, stepper, who } from "./pieces.js";
import { HELPER_BESIDE } from "./step-players.js";
import { say, text, words } from "./words.js";

const COUNTS_OFFERED = 20;

/** Nothing is sent if a dialog on the way was closed without an answer. */
async function correct(correction) {
  if (Object.values(correction).includes(undefined)) return;
  await post("game/correct", correction);
  if (!["pause", "go", "seats", "nothing"].includes(correction.kind)) toast(text("table.noted"));
}

const people = (except) => view.game.players.filter((name) => name !== except).map((name) => [name, who(name, view.game.places)]);
const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => [from + index, String(from + index)]);
const pick = (title, options) => ask(title, (answer) => choices(options, answer));

const pickCard = (title) =>
  ask(title, (answer) => [
    h(".cards", view.game.faces.map((face) => button(".bare", () => answer(face), card(face)))),
    legend(view.game.symbols),
  ]);

function pickCount(player) {
  let count = view.game.hands[player];
  return ask(say("table.ask-count", { player }), (answer) => [
    choices(numbers(0, COUNTS_OFFERED - 1), answer),
    h(".choices",
      stepper(text("table.count"), count, [0, 199], (now) => (count = now)),
      button(".go", () => answer(count), text("page.done"))),
  ]);
}

/** Asks for a player, then for whatever `more` needs about him. */
async function aboutPlayer(kind, title, more = async () => ({})) {
  const player = await pick(text(title), people());
  if (player !== undefined) await correct({ kind, player, ...(await more(player)) });
}

export const setCount = async (player) => correct({ kind: "count", player, count: await pickCount(player) });
export const setTop = async () => correct({ kind: "top", card: await pickCard(text("table.ask-top")) });

// The move is the one that was on the page at the tap, whatever is played while the dialog is open.
async function thatCard() {
  const target = view.game.last_play;
  await (target === null ? setTop() : correct({ kind: "card", target, card: await pickCard(text("table.ask-card")) }));
}

async function thatPlayer() {
  const target = view.game.last_move;
  await correct({ kind: "who", target, player: await pick(text("table.ask-who"), people()) });
}

/** Tells whether people went through with it. */
export async function endGame() {
  if (!view.game.winner && !view.game.simulated && !(await confirm(text("table.ask-new")))) return false;
  await post("game/end");
  return true;
}

async function newGame() {
  if (await endGame()) location.hash = "#/";
}

const mistakes = () => words.mistakes.map((mistake) => [mistake, text(`mistake.${mistake}`)]);
const playing = (game) => !game.winner;
const tool = (name, emoji, action, needs = playing) => ({ look: () => [name, emoji], action, needs });

export const TOOLS = [
  tool("undo", "↩️", () => correct({ kind: "undo" }), () => true),
  {
    look: (game) => (game.paused ? ["go", "▶️"] : ["pause", "⏸️"]),
    action: () => correct({ kind: view.game.paused ? "go" : "pause" }),
    needs: playing,
  },
  tool("card", "🃏", thatCard, (game) => game.opened),
  tool("who", "🙋", thatPlayer, (game) => game.last_move !== null),
  tool("count", "🔢", () => aboutPlayer("count", "table.ask-whose", async (player) => ({ count: await pickCount(player) }))),
  tool("set-turn", "👉", () => aboutPlayer("turn", "table.ask-turn")),
  tool("fine", "✋", () => aboutPlayer("fine", "table.ask-fined", async (player) => ({
    mistake: await pick(say("table.ask-mistake", { player }), mistakes()),
  }))),
  tool("accuse", "📣", () => aboutPlayer("accuse", "table.ask-accuser", async (player) => ({
    other: await pick(say("table.ask-accused", { player }), people(player)),
  }))),
  tool("seats", "🪑", seats),
  tool("new", "🆕", newGame, () => true),
];

function seats() {
  const reseat = (change) => correct({ kind: "seats", seats: view.game.seats, helpers: view.game.helpers, ...change });
  const moveSeat = (key, player, bearing) => reseat({ [key]: { ...view.game[key], [player]: bearing } });
  const seating = ({ game }) => game && { places: game.places, seats: game.seats, helpers: game.helpers };

  function row(player) {
    const { [player]: helper, ...others } = view.game.helpers;
    const helped = helper !== undefined;
    const help = () => (helped ? reseat({ helpers: others }) : moveSeat("helpers", player, view.game.seats[player] + HELPER_BESIDE));
    return h("li",
      who(player, view.game.places),
      iconButton("🤝", text("players.helped", { player }), help, { "aria-pressed": helped }),
      button(".small", () => correct({ kind: "leave", player }), { disabled: view.game.players.length <= 2 }, text("table.leave")));
  }

  async function join(player) {
    let count = view.game.deal;
    const other = await ask(say("table.ask-after", { player }), (answer) => [
      choices(people(), answer),
      h(".row.between", text("table.dealt"), stepper(text("table.dealt"), count, [1, 99], (now) => (count = now))),
    ]);
    await correct({ kind: "join", player, other, count });
  }

  return ask(text("table.seats"), () => [
    h(".halves",
      h(".stack",
        picture(seating, { moveSeat, movePile: view.game.simulated ? null : (name, place) => save({ [name]: place }) }),
        h("p.hint", text("players.drag"))),
      h(".stack",
        live("ol.stack.roster", ({ game }) => game && [game.players, game.helpers], (picked) => picked?.[0].map(row)),
        h("p.hint", sign("🤝"), " ", text("players.helped-hint")))),
    entry(text("players.name"), text("table.join"), join),
  ]);
}

/** One tap answers it, and it goes away by itself. */
export function question({ at, about, player, suspected, cards }) {
  const send = (correction) => correct({ ...correction, answers: at });
  const each = (options, correction) => options.map(([value, shown]) => [async () => send(await correction(value)), shown]);
  const one = (shown, correction) => each([[null, shown]], correction);
  const fine = (culprit) => ({ kind: "fine", player: culprit, mistake: suspected });
  const allRight = () => [
    ...one([sign("👍"), text("page.yes")], () => ({ kind: "nothing" })),
    ...(suspected && player ? one([sign("✋"), text("ask.fine")], () => fine(player)) : []),
  ];
  const count = (value) => ({ kind: "count", player, count: value });
  const otherCount = (shown) => one(shown, async () => count(await pickCount(player)));
  const named = (face) => ({ kind: "card", target: at, card: face });
  const answers = {
    card: () => [
      ...each(cards.map((face) => [face, card(face)]), named),
      ...one(text(cards.length ? "ask.other" : "table.card"), async () => named(await pickCard(text("table.ask-card")))),
    ],
    seat: () => each(people(), (name) => ({ kind: "who", target: at, player: name })),
    stack: () => each(numbers(1, 4), (value) => ({ kind: "stack", target: at, count: value })),
    hand: () => [...each(numbers(1, 5), count), ...otherCount(text("ask.other"))],
    speaker: () => each(people(), fine),
    win: () => [...one([sign("🏆"), text("page.yes")], () => count(0)), ...otherCount(text("page.no"))],
  }[about] ?? allRight;
  return [
    h(".row",
      h("h2", sign("❓"), " ", say(`ask.${about}`, { player })),
      choices(answers(), (answer) => answer())),
    iconButton("✕", text("table.ignore"), () => send({ kind: "nothing" })),
  ];
}
