// An evening of games: the score, and the podium on which it ends.
import { button, h, sign } from "./dom.js";
import { start } from "./home.js";
import { live, post, view } from "./link.js";
import { boxCheck } from "./new-cards.js";
import { badge } from "./pieces.js";
import { suggestions } from "./suggestions.js";
import { say, text } from "./words.js";

const MEDALS = ["🥇", "🥈", "🥉"];

export const score = () =>
  live("ul.score", (v) => !v.game?.simulated && v.score.filter(([, wins]) => wins), (winners) =>
    winners && winners.map(([player, wins]) =>
      h("li.chip", { title: text("evening.wins", { count: wins }) }, sign("🏆"), h("bdi", player), h("b", wins))));

export const endEvening = () => post("evening/end");

export function podium() {
  const places = view.settings.players.map((player) => player.name);
  const most = Math.max(1, view.podium[0].wins);
  const column = ({ player, rank, wins }) =>
    h(wins && rank === 1 ? "li.first" : "li", { style: { "--height": wins / most } },
      badge(player, places),
      h("bdi", player),
      h(".plinth", sign((wins && MEDALS[rank - 1]) || "⭐"), wins > 0 && h("small", say("evening.wins", { count: wins }))));
  return h(".podium",
    h("h1", text("evening.podium")),
    h("ol", view.podium.map(column)),
    h("ul.merits", view.podium.map(({ player, praise }) => h("li.panel", badge(player, places), h("span", praise)))),
    suggestions(),
    h(".row",
      button(".go", () => start("start"), sign("▶"), text("page.play")),
      boxCheck(),
      h("a.button", { href: "#/games" }, sign("📖"), text("page.games"))),
  );
}
