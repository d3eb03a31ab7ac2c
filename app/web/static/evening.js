// An evening of games: the podium on which it ends.
import { button, h, sign } from "./dom.js";
import { fitted } from "./fitting.js";
import { start } from "./home.js";
import { post, view } from "./link.js";
import { lion } from "./lion.js";
import { boxCheck } from "./new-cards.js";
import { badge } from "./pieces.js";
import { suggestions } from "./suggestions.js";
import { confetti } from "./shows.js";
import { say, text } from "./words.js";

const MEDALS = ["🥇", "🥈", "🥉"];

export const endEvening = () => post("evening/end");

export function podium() {
  const places = [...new Set([...view.settings.players.map(({ name }) => name), ...view.podium.map(({ player }) => player)])];
  const most = Math.max(1, view.podium[0].wins);
  const column = ({ player, rank, wins }) =>
    h(wins && rank === 1 ? "li.first" : "li", { style: { "--height": wins / most } },
      badge(player, places),
      fitted(h("bdi", player)),
      h(".plinth", sign((wins && MEDALS[rank - 1]) || "⭐"), wins > 0 && h("small", say("evening.wins", { count: wins }))));
  return h(".podium",
    confetti(),
    h("header", lion("cheering"), h("h1", text("evening.podium"))),
    h("ol", view.podium.map(column)),
    suggestions(),
    h(".row",
      button(".go", () => start("start"), sign("▶"), text("page.play")),
      boxCheck(),
      h("a.button", { href: "#/games" }, sign("📖"), text("page.games"))),
    h("ul.merits", view.podium.map(({ player, praise }) => h("li.panel", badge(player, places), h("span", praise)))),
  );
}
