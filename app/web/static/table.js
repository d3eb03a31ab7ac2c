// The table page: the game as the referee sees it, readable from across the table.
import { setCount, setTop, setTurn } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { endEvening, podium, score } from "./evening.js";
import { fineRow } from "./fines.js";
import { unfinishedOffer } from "./home.js";
import { live, save, view } from "./link.js";
import { mistakePicture } from "./mistakes.js";
import { checkLink, metCards } from "./new-cards.js";
import { picture } from "./picture.js";
import { art, badge, card, colourOf, legend } from "./pieces.js";
import { question, spokenQuestion } from "./questions.js";
import { seatQuestion, seats } from "./seating.js";
import { tools } from "./tools.js";
import { stayAwake } from "./wake-lock.js";
import { nameOf, say, text } from "./words.js";

const MOST_CARDS_DRAWN = 12;
// For children who cannot read.
const SIGNALS = { stop: "✋", "top-card": "👆", "play-on": "👍", "both-stand": "👍", louder: "📣" };

/** Takes these keys of the running game. */
const part = (selector, keys, build) =>
  live(selector, ({ game }) => game && Object.fromEntries(keys.map((key) => [key, game[key]])), (picked, element) =>
    picked && build(picked, element));

export const tablePage = () =>
  live("div", (v) => v.game?.session ?? [v.online, v.podium], () => {
    // A dialog belongs to its game: answered later, it would correct the next one.
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    return view.game ? table() : view.podium.length ? podium() : noGame();
  });

const noGame = () =>
  h(".home", h("h1", "🃏"), h("h2", text("error.no-game")), unfinishedOffer(), h("a.button.go.big", { href: "#/" }, text("table.new")));

function table() {
  const seating = ({ game }) => game && { places: game.places, seats: game.seats, helpers: game.helpers, lit: game.next };
  const page = h(".table",
    part("header", ["next", "winner", "stopped", "phase", "hold", "opened", "places", "clockwise", "parade", "red_alert", "unsure_turn"], turn),
    h(".view", h(".frame", picture(seating, { over: drawPileQuestion() })), legend(view.game.symbols),
      part("div", ["seats_found", "seats"], ({ seats_found: found }) => found && seatQuestion(found)), metCards()),
    part(".panel.question", ["question", "asking"], ({ question: doubt, asking }) =>
      [doubt && question(doubt), asking && spokenQuestion(asking, !doubt)]),
    h(".side",
      part(".ruling", ["top", "ruling", "opened"], ruling),
      part("ul.fines", ["fines"], ({ fines }) => fines.map(fineRow)),
      part(".heard", ["heard"], ({ heard }) => heard && h("p.bubble", art(heard.call), say("table.heard", { call: nameOf(heard.call) }))),
      part("ul.hands", ["hands", "next", "places", "unsure_hands"], hands),
    ),
    tools(),
  );
  stayAwake(page);
  return page;
}

/** While the draw pile is missing, the whole picture is a button for pointing at it. */
function drawPileQuestion() {
  function point({ currentTarget, clientX, clientY, detail }) {
    if (!detail) return seats(); // a key points nowhere, and there the pile's marker follows the arrow keys
    const box = currentTarget.getBoundingClientRect();
    return save({ discard: null, draw: [(clientX - box.left) / box.width, (clientY - box.top) / box.height] });
  }
  const isMissing = ({ game }) => Boolean(game?.troubles.includes("no-draw-pile") && !game.simulated);
  return live(".pointing", isMissing, (missing) =>
    missing && h("button", { type: "button", onclick: point }, h("span", { dir: "auto" }, sign("👆"), " ", text("table.tap-draw-pile"))));
}

function turn({ next, winner, stopped, phase, hold, opened, places, clockwise, parade, red_alert: redAlert, unsure_turn: unsure }, element) {
  const paused = phase === "paused";
  // A child who sees his name would play onto the card that is being looked into.
  const waiting = !winner && (phase !== "playing" || !opened || stopped);
  const [reason, why] = paused ? ["⏸️", "table.paused"] : stopped ? ["✋", "signal.stop"] : ["👀", "table.looking"];
  element.className = `turn ${winner ? "won" : waiting ? "" : colourOf(next, places)}`;
  if (winner) {
    return [
      h("h1", badge(winner, places), say("table.wins", { player: winner }), sign("🏆")),
      button("", () => setCount(winner, 1), say("table.still-has-cards", { player: winner })),
      afterTheGame(),
    ];
  }
  if (phase === "waiting") return [h("h1", sign("🏳️"), text("evening.given-up")), afterTheGame()];
  return [
    waiting
      ? h("h1", sign(reason), text(why))
      : h("h1", badge(next, places), say(unsure ? "table.maybe-turn" : "table.turn", { player: next })),
    h(".row",
      paused && hold !== "tap" && h("span.chip.hold", text(`hold.${hold}`)),
      score(),
      unsure && !waiting && button(".small.unsure", setTurn, sign("❓"), text("table.unsure-turn")),
      view.game.simulated && h("span.chip", sign("🍿"), text("review.simulated")),
      redAlert && h("span.chip.alert", sign("🤫"), text("table.red-alert")),
      parade > 0 && h("span.chip", art(view.game.parades), say("table.parade", { count: parade })),
      h("span.chip", h("b.arrow", { "aria-hidden": true }, clockwise ? "↻" : "↺"), text(clockwise ? "table.clockwise" : "table.anticlockwise")),
    ),
  ];
}

const afterTheGame = () => [
  live("span", (v) => v.game?.met, (met) => met && checkLink(met.box, met.cards.length)),
  h("a.button", { href: `#/review/${encodeURIComponent(view.game.session)}` }, sign("📖"), text("table.review")),
  h("a.button.go", { href: "#/" }, sign("▶"), text("table.again")),
  !view.game.simulated &&
    h(".row.deal-on", score(), text("evening.deal-on"), button(".small", endEvening, sign("🌙"), text("table.end-evening"))),
];

function ruling({ top, ruling: last, opened }, element) {
  element.className = `panel ruling ${last?.fined ? "fine" : (last?.signal ?? "")}`;
  return [
    button(".bare", setTop, { title: text("table.ask-top") }, card(top)),
    h(".words", { "aria-live": "polite" },
      last?.fined && h(".row",
        badge(last.fined, view.game.places),
        last.card && last.card !== top && card(last.card),
        mistakePicture(last, view.game),
        h("b.penalty", { dir: "ltr" }, "✋", last.cards > 0 && ` +${last.cards}`)),
      h("span", last?.signal && [sign(SIGNALS[last.signal]), " "], last?.text ?? text(opened ? "table.ready" : "table.show-piles")),
      last?.why && h("small", last.why),
    ),
  ];
}

function hands({ hands: held, next, places, unsure_hands: unsure }, element) {
  element.classList.toggle("many", Object.keys(held).length > 4);
  function hand(player) {
    const doubted = unsure.includes(player);
    const marks = { "aria-current": player === next ? "true" : null, title: doubted ? text("table.unsure-count") : null };
    return button(`.${colourOf(player, places)}${doubted ? ".unsure" : ""}`, () => setCount(player), marks,
      badge(player, places),
      h("b", held[player]),
      h("bdi", player),
      h("span.held", Array.from({ length: Math.min(held[player], MOST_CARDS_DRAWN) }, () => h("i"))));
  }
  return view.game.players.map((player) => h("li", hand(player)));
}
