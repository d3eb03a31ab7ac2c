// In mid-game: somebody joins, leaves or gets a helper, and seats and piles are dragged.
import { others } from "./children.js";
import { correct } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { live, save, view } from "./link.js";
import { people } from "./pickers.js";
import { picture } from "./picture.js";
import { ask, choices, entry, iconButton, stepper, who } from "./pieces.js";
import { HELPER_BESIDE } from "./step-players.js";
import { say, text } from "./words.js";

export function seats() {
  const reseat = (change) => correct({ kind: "seats", seats: view.game.seats, helpers: view.game.helpers, ...change });
  const moveSeat = (key, player, bearing) => reseat({ [key]: { ...view.game[key], [player]: bearing } });
  const seating = ({ game }) => game && { places: game.places, seats: game.seats, helpers: game.helpers };

  function row(player) {
    const { [player]: helper, ...rest } = view.game.helpers;
    const helped = helper !== undefined;
    const help = () => (helped ? reseat({ helpers: rest }) : moveSeat("helpers", player, view.game.seats[player] + HELPER_BESIDE));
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
    others(({ game }) => game?.players ?? [], join),
  ]);
}

/** The turns have shown the order of the arms, but not surely whose the first was. One name settles them all. */
export function seatQuestion(found) {
  const { players, seats: guessed } = view.game;
  function settle(player) {
    const turned = players.indexOf(player);
    const seats = Object.fromEntries(players.map((name, place) => [name, guessed[players.at(place - turned)]]));
    return correct({ kind: "seats", seats, helpers: view.game.helpers });
  }
  return h(".note.stack", h("p", say("first-game.whose-seat", { player: players[0] }), " ", text(`first-game.${found}`)), choices(people(), settle));
}
