// The short way to a first game: the names, the camera, and Play. The game itself teaches the rest.
import { changePlayers, dealing } from "./child-terms.js";
import { others } from "./children.js";
import { button, h, sign } from "./dom.js";
import { start } from "./home.js";
import { attend, live } from "./link.js";
import { entry, iconButton, who } from "./pieces.js";
import { aiming, meter, trouble } from "./step-camera.js";
import { namesOf } from "./step-players.js";
import { useMyPhone } from "./use-my-phone.js";
import { text } from "./words.js";

/** @param {string} player @param {string[]} names */
const row = (player, names) =>
  h("li.between", who(player, names),
    iconButton("✕", text("players.remove", { player }), () => changePlayers((/** @type {{name: string}[]} */ all) => all.filter(({ name }) => name !== player))));

export function firstGamePage() {
  const page = h(".stack",
    h(".halves",
      h(".stack",
        h(".panel.stack",
          h("h2", text("players.title")),
          h("p.hint", text("players.hint")),
          live("ol.stack.roster", namesOf, (/** @type {string[]} */ names) => names.map((player) => row(player, names))),
          entry(text("players.name"), text("page.add"), (/** @type {string} */ name) => changePlayers((/** @type {object[]} */ all) => [...all, { name }])),
          others()),
        live(".stack", (/** @type {any} */ v) => namesOf(v).length > 1 && { hand: v.choices.hand, hands: v.choices.hands }, (/** @type {any} */ deal) =>
          deal && h("p.note", dealing(deal), " ", text("first-game.then")))),
      h(".panel.stack", h("h2", text("first-game.camera")), aiming(), meter(), trouble("microphone"), useMyPhone())),
    h("p.hint", h("a.link", { href: "#/set-up" }, text("first-game.lessons"))),
    h(".row.always-in-view", button(".go.big", () => start("start"), sign("▶"), text("page.play"))));
  attend(page);
  return page;
}
