import { changePlayer, changePlayers, renameChild, termsButton } from "./child-terms.js";
import { others } from "./children.js";
import { button, h, sign } from "./dom.js";
import { begin, live, post, save, view } from "./link.js";
import { picture } from "./picture.js";
import { badge, entry, iconButton, who } from "./pieces.js";
import { noCamera } from "./step-camera.js";
import { say, text } from "./words.js";

// Degrees from the child, until the grown-up's seat is marked or dragged.
export const HELPER_BESIDE = 25;

export const namesOf = (v) => v.settings.players.map((player) => player.name);
const seating = (v) => (v.preparing?.lesson?.kind === "seats" ? v.preparing.lesson : null);

export function playersStep() {
  const seats = (v) => ({
    places: namesOf(v),
    seats: seating(v)?.seats ?? v.choices.seats,
    helpers: seating(v) ? {} : v.choices.helpers,
  });
  return h(".halves",
    h(".stack",
      picture(seats, { moveSeat, movePile: (name, place) => save({ [name]: place }) }),
      noCamera(),
      h("p.hint", text("players.drag")),
    ),
    h(".panel.stack",
      live("div", (v) => [seating(v), namesOf(v)], ([lesson, names]) => lesson && reach(lesson, names)),
      live("ol.stack.roster", (v) => [namesOf(v), v.choices.helpers], ([names, helpers]) =>
        names.map((player, index) => row(player, index, names, Object.hasOwn(helpers, player)))),
      entry(text("players.name"), text("page.add"), (name) => changePlayers((players) => [...players, { name }])),
      others(),
      h("p.hint", h("a", { href: "#/children" }, sign("🧒"), " ", h("u", text("children.where")))),
      live(".stack", (v) => v.choices.guessed_seats, (names) =>
        names.length > 0 && h("p.note", say("players.guessed", { players: names.join(", "), count: names.length }))),
      h("p.hint", sign("🤝"), " ", text("players.helped-hint")),
      live(".stack", (v) => !seating(v) && [namesOf(v), v.choices.order, Boolean(v.settings.discard ?? v.settings.draw)],
        (picked) => picked && seatHelp(picked)),
    ),
  );
}

function moveSeat(key, name, bearing) {
  if (key === "helpers") return changePlayer(name, { helper: bearing });
  const guessed = (player) => view.choices.guessed_seats.includes(player.name);
  const seat = (player) => (player.name === name ? bearing : guessed(player) ? null : view.choices.seats[player.name]);
  return changePlayers((players) => players.map((player) => ({ ...player, seat: seat(player) })));
}

function row(player, index, names, helped) {
  const help = () => changePlayer(player, { helper: helped ? null : view.choices.seats[player] + HELPER_BESIDE });
  const moveUp = () => changePlayers((players) => players.toSpliced(index - 1, 2, players[index], players[index - 1]));
  const remove = () => changePlayers((players) => players.filter(({ name }) => name !== player));
  return h("li",
    button(".bare.name", () => { renameChild(player); }, { title: text("terms.rename", { player }) }, who(player, names), sign("✏️")),
    termsButton(player, names),
    iconButton("🤝", text("players.helped", { player }), help, { "aria-pressed": helped }),
    iconButton("↑", text("players.earlier", { player }), moveUp, { disabled: index === 0 }),
    iconButton("✕", text("players.remove", { player }), remove),
  );
}

function reach(lesson, names) {
  const player = lesson.is_helper ? text("players.helper", lesson) : lesson.player;
  return h(".note.row.between",
    h("h1.who", badge(lesson.player, names), say("players.reach", { player })),
    button("", () => post("lesson/stop"), text("page.stop")));
}

function seatHelp([names, order, pilesDragged]) {
  return [
    order !== "clockwise" && h(".note.row",
      text(`players.${order}`),
      order === "mirrored" && button(".sun", () => save(({ mirrored }) => ({ mirrored: !mirrored })), text("players.flip")),
      button("", sortBySeat, text("players.sort"))),
    h(".row",
      button(".sun", () => begin("seats"), { disabled: names.length < 2 }, sign("🪑"), text("players.mark")),
      pilesDragged && button("", () => save({ discard: null, draw: null }), text("players.find-piles"))),
  ];
}

function sortBySeat() {
  const fromFirst = (player, first) => (view.choices.seats[player.name] - view.choices.seats[first.name] + 360) % 360;
  return changePlayers((all) => all.toSorted((one, other) => fromFirst(one, all[0]) - fromFirst(other, all[0])));
}
