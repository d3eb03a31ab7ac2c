// The table page: the game as children need it, readable from across the table.
import { cameraView } from "./camera-view.js";
import { setCount, setTop, setTurn } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { endEvening, podium } from "./evening.js";
import { fineRow } from "./fines.js";
import { fitted, shrunkInto } from "./fitting.js";
import { helpOf } from "./help.js";
import { unfinishedOffer } from "./home.js";
import { live, view, watch } from "./link.js";
import { lion } from "./lion.js";
import { mistakePicture } from "./mistakes.js";
import { checkLink } from "./new-cards.js";
import { art, badge, card, colourOf, legend } from "./pieces.js";
import { question, spokenQuestion } from "./questions.js";
import { arrow, confetti, showOf } from "./shows.js";
import { tools } from "./tools.js";
import { stayAwake } from "./wake-lock.js";
import { nameOf, say, text } from "./words.js";

// For children who cannot read.
const SIGNALS = { stop: "✋", "top-card": "👆", "play-on": "👍", "both-stand": "👍", louder: "📣" };
const ANSWERS = { call: "🎵", hush: "🤫" };

const taking = (keys) => ({ game }) => game && Object.fromEntries(keys.map((key) => [key, game[key]]));

/** Takes these keys of the running game. */
const part = (selector, keys, build) => live(selector, taking(keys), (picked, element) => picked && build(picked, element));

export const tablePage = () =>
  live("div", (v) => v.game?.session ?? [v.online, v.podium], () => {
    // A dialog belongs to its game: answered later, it would correct the next one.
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    return view.game ? table() : view.podium.length ? podium() : noGame();
  });

const noGame = () =>
  h(".home", h("h1", "🃏"), h("h2", text("error.no-game")), unfinishedOffer(), h("a.button.go.big", { href: "#/" }, text("table.new")));

function table() {
  const page = h(".table",
    part("header", ["next", "winner", "stopped", "phase", "opened", "places", "clockwise", "parade", "red_alert", "unsure_turn"], turn),
    h(".stage", h(".scene", referee(), speech(), pile())),
    cameraView(),
    h(".players", hands(), legend(view.game.symbols)),
    tools(),
    part("div", ["winner"], ({ winner }) => winner && confetti()),
  );
  stayAwake(page);
  return page;
}

function turn({ next, winner, stopped, phase, opened, places, clockwise, parade, red_alert: redAlert, unsure_turn: unsure }, element) {
  // A child who sees his name would play onto the card that is being looked into.
  const waiting = !winner && (phase !== "playing" || !opened || stopped);
  const [reason, why] = phase === "paused" ? ["⏸️", "table.paused"] : stopped ? ["✋", "signal.stop"] : ["👀", "table.looking"];
  const headline = (picture, key, player) => h("h1", picture, fitted(say(key, { player })));
  const direction = text(clockwise ? "table.clockwise" : "table.anticlockwise");
  element.className = `turn ${winner ? "won" : waiting ? "" : colourOf(next, places)}`;
  if (winner) return [headline(badge(winner, places), "table.wins", winner), sign("🏆")];
  if (phase === "waiting") return headline(sign("🏳️"), "evening.given-up");
  return [
    waiting ? headline(sign(reason), why) : headline(badge(next, places), unsure ? "table.maybe-turn" : "table.turn", next),
    h(".row",
      unsure && !waiting && button(".round.unsure", setTurn, labelled(text("table.unsure-turn")), "?"),
      view.game.simulated && h("span.chip.simulated", sign("🍿"), text("review.simulated")),
      redAlert && h("span.chip.alert", pictured(text("table.red-alert")), "🤫"),
      parade > 0 && h("span.chip", pictured(text("table.parade", { count: parade })), art(view.game.parades), parade),
      h("span.chip", pictured(direction), arrow(clockwise))),
  ];
}

const labelled = (label) => ({ "aria-label": label, title: label });
const pictured = (label) => ({ role: "img", ...labelled(label) });

const referee = () =>
  watch(lion("watching"), taking(["mood", "speaking"]), (picked, face) => {
    if (!picked) return;
    face.dataset.mood = picked.mood;
    face.classList.toggle("speaking", Boolean(picked.speaking));
  });

/** A question, a fine or a pause comes before help and shows. */
const isAtEase = (game) => game?.phase === "playing" && !game.asking && !["wondering", "frowning"].includes(game.mood);

/** The lion's speech bubble. It holds his words, unless a question, help or a show takes their place. */
const speech = () =>
  h(".speech",
    shrunkInto(h(".room"), h(".saying",
      part(".ruling", ["ruling", "opened", "hold", "winner", "phase"], ruling),
      live(".showing", ({ game }) => isAtEase(game) && !game.help && game.show && [game.show, game.parade], (show) => show && showOf(show[0], view.game)),
      live(".helping", ({ game }) => isAtEase(game) && game.help, (help) => help && helpOf(help, view.game.symbols)),
      part(".question", ["question", "asking"], ({ question: doubt, asking }) =>
        [doubt?.needed && question(doubt), asking && spokenQuestion(asking, !doubt?.needed)]))),
    part("ul.fines", ["fines"], ({ fines }) => fines.map(fineRow)));

function ruling({ ruling: last, opened, hold, winner, phase }, element) {
  const isOver = winner || phase === "waiting";
  const why = phase === "paused" && hold !== "tap" && text(`hold.${hold}`);
  element.className = `ruling ${isOver || why ? "" : last?.fined ? "fine" : (last?.signal ?? "")}`;
  element.ariaLive = "polite";
  if (isOver) return afterTheGame(winner);
  if (why) return h("p", why);
  return [
    last?.fined && h(".rebus",
      badge(last.fined, view.game.places),
      last.card && card(last.card),
      mistakePicture(last, view.game),
      last.cards > 0 && h("b.penalty", { dir: "ltr" }, `+${last.cards}`)),
    last?.signal && h(".rebus", sign(SIGNALS[last.signal])),
    h("p", last?.text ?? text(opened ? "table.ready" : "table.show-piles")),
  ];
}

const afterTheGame = (winner) => [
  winner && h(".rebus", sign("🎉"), badge(winner, view.game.places), sign("🎉")),
  !view.game.simulated && h("p", text("evening.deal-on")),
  h(".row",
    h("a.button.go", { href: "#/" }, sign("▶"), text("table.again")),
    h("a.button", { href: `#/review/${encodeURIComponent(view.game.session)}` }, sign("📖"), text("table.review")),
    live(".to-check", (v) => v.game?.met, (met) => met && checkLink(met.box, met.cards.length)),
    !view.game.simulated && button("", endEvening, sign("🌙"), text("table.end-evening")),
    winner && button("", () => setCount(winner, 1), say("table.still-has-cards", { player: winner }))),
];

/** A card lands when it is seen, and answers once it is ruled to be in order. */
function pile() {
  const heard = ({ call }) => h("p.bubble", pictured(text("table.heard", { call: nameOf(call) })), sign("👂"), art(call));
  const element = h(".pile",
    part(".top", ["top", "landed"], ({ top }) => button(".bare", setTop, { title: text("table.ask-top") }, card(top))),
    part(".answer", ["answer"], ({ answer }) => answer && sign(ANSWERS[answer])),
    part(".heard", ["heard"], (picked) => picked.heard && heard(picked.heard)));
  return watch(element, ({ game }) => game?.answer, (answer) => (element.dataset.answer = answer));
}

function hands() {
  const standing = taking(["players", "hands", "next", "stopped", "places", "unsure_hands"]);
  return live("ul.hands", (v) => v.game && { ...standing(v), score: v.game.simulated ? [] : v.score }, (picked, element) => {
    element.dataset.players = picked?.players.length;
    return picked?.players.map((player) => h("li", hand(player, picked)));
  });
}

function hand(player, { hands: held, next, stopped, places, unsure_hands: unsure, score }) {
  const doubted = unsure.includes(player);
  const wins = new Map(score).get(player);
  const marks = { "aria-current": player === next && !stopped ? "true" : null, title: doubted ? text("table.unsure-count") : null };
  return button(`.${colourOf(player, places)}${doubted ? ".unsure" : ""}`, () => setCount(player), marks,
    badge(player, places),
    h("b", held[player]),
    fitted(h("bdi", player)),
    wins > 0 && h("span.wins", pictured(text("evening.wins", { count: wins })), "🏆", wins));
}
