// The questions that doubts raise. Only one that the referee needs in order to go on is put to the table.
import { correct } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { key } from "./keys.js";
import { post, watch } from "./link.js";
import { numbers, people, pickCard, pickCount } from "./pickers.js";
import { ask, card } from "./pieces.js";
import { say, text } from "./words.js";

/** A question that was asked aloud. Beside a fuller one it is not shown, but its keys still work. */
export function spokenQuestion(asked, shown) {
  const answer = (yes, name, emoji) =>
    button("", () => post("game/answer", { yes, question: asked }), key(name), sign(emoji), text(yes ? "page.yes" : "page.no"));
  return h(".row", { hidden: !shown }, h("h2", sign("❓"), " ", asked), h(".choices", answer(true, "J", "👍"), answer(false, "N", "✋")));
}

/** Any other doubt is a small mark. Its question opens for whoever taps it, and closes when the doubt goes. */
export const doubtMark = (doubt) =>
  button(".round.unsure", () => ask(text("table.doubt"), (close) =>
    watch(h(".question", question(doubt)), ({ game }) => game?.question, (now) => JSON.stringify(now) === JSON.stringify(doubt) || close())),
  { "aria-label": text("table.doubt"), title: text("table.doubt") }, "?");

/** One tap answers it, and it goes away by itself. */
export function question({ at, event, about, player, suspected, cards, card: inQuestion }) {
  const send = (correction) => correct({ ...correction, ...(event === null ? { answers: at } : { doubt: event }) });
  const each = (options, correction) => options.map(([value, shown]) => [async () => send(await correction(value)), shown]);
  const one = (shown, correction) => each([[null, shown]], correction);
  const fine = (culprit) => ({ kind: "fine", player: culprit, mistake: suspected });
  const allRight = () => [
    ...one([sign("👍"), text("page.yes")], () => ({ kind: "nothing" })),
    ...(suspected && player ? one([sign("✋"), text("ask.fine")], () => fine(player)) : []),
  ];
  const count = (value) => ({ kind: "count", player, count: value });
  const otherCount = (shown) => one(shown, async () => count(await pickCount(player, 1)));
  const named = (face) => ({ kind: "card", target: at, event, card: face });
  const answers = {
    card: () => [
      ...each(cards.map((face) => [face, card(face)]), named),
      ...one(text(cards.length ? "ask.other" : "table.card"), async () => named(await pickCard(text("table.ask-card")))),
    ],
    seat: () => each(people(), (name) => ({ kind: "who", target: at, event, player: name })),
    stack: () => each(numbers(1, 4), (value) => ({ kind: "stack", target: at, event, count: value })),
    hand: () => [...each(numbers(1, 5), count), ...otherCount(text("ask.other"))],
    speaker: () => each(people(), fine),
    accuser: () => each(people(), fine),
    win: () => [...one([sign("🏆"), text("page.yes")], () => count(0)), ...otherCount(text("page.no"))],
  }[about] ?? allRight;
  const ignore = button(".ignore", () => send({ kind: "nothing" }), text("table.ignore"));
  return h(".row",
    inQuestion && about !== "card" && card(inQuestion),
    h("h2", sign("❓"), " ", say(`ask.${about}`, { player })),
    h(".choices", answers().map(([answer, shown]) => button("", answer, shown)), ignore));
}
