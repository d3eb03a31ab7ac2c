// The list of past games, day by day.
import { button, fill, h, sign } from "./dom.js";
import { resume } from "./home.js";
import { get } from "./link.js";
import { colourOf, select } from "./pieces.js";
import { deleteGame } from "./review.js";
import { say, text } from "./words.js";

export { reviewPage } from "./review.js";

const PAGE = 20;
const SHELVES = ["played", "unfinished", "videos", "demos"];
// It outlives the page, so that Back from a review finds the list as it was.
const query = { show: "played", find: "", skip: 0 };

const dated = (started, style) => new Date(started).toLocaleString(document.documentElement.lang, style);
const dayOf = ({ started }) => (started ? dated(started, { dateStyle: "full" }) : text("review.is-damaged"));

export function gamesPage() {
  const list = h(".stack.games");
  let asked = 0;

  async function load(change = {}) {
    Object.assign(query, change);
    const turn = ++asked;
    const games = await get(`games?${new URLSearchParams({ ...query, limit: PAGE + 1 })}`);
    if (turn !== asked) return; // people have typed on
    if (!games.length && query.skip) return load({ skip: 0 });
    const empty = query.find || query.show !== "played" ? "review.no-match" : "review.none";
    fill(list, games.length ? days(games.slice(0, PAGE), load) : h("p.panel", text(empty)), paging(games.length > PAGE));
  }

  function paging(more) {
    const turnTo = (skip) => load({ skip }).then(() => scrollTo(0, 0));
    return h(".choices",
      query.skip > 0 && button("", () => turnTo(Math.max(0, query.skip - PAGE)), text("review.newer")),
      more && button("", () => turnTo(query.skip + PAGE), text("review.older")));
  }

  const label = text("review.find");
  const find = h("input", { type: "search", value: query.find, placeholder: label, "aria-label": label, dir: "auto" });
  find.addEventListener("input", () => load({ find: find.value, skip: 0 }));
  const shelves = SHELVES.map((shelf) => [shelf, text(`review.${shelf}`)]);
  load();
  return h(".stack",
    h("h1", text("review.title")),
    h(".row.filter", find, select(text("review.show"), shelves, query.show, (show) => load({ show, skip: 0 }))),
    list);
}

function days(games, reload) {
  const byDay = new Map();
  for (const game of games) byDay.set(dayOf(game), [...(byDay.get(dayOf(game)) ?? []), game]);
  return [...byDay].map(([day, played]) => [h("h2", day), h("ul.stack", played.map((game) => row(game, reload)))]);
}

function row(game, reload) {
  const name = encodeURIComponent(game.name);
  const remove = async () => (await deleteGame(name)) && reload();
  const asThen = (player) =>
    h("span.who", h(`span.badge.${colourOf(player, game.players)}`, { "aria-hidden": true }, game.animals[player]), h("bdi", player));
  const facts = [
    h("span.row",
      h("b", game.started ? dated(game.started, { timeStyle: "short" }) : game.name),
      state(game),
      game.video && h("span.chip", sign("🎬"), h("bdi", game.video)),
      game.simulated && h("span.chip", text("review.simulated")),
      h("span.hint", say("review.counts", game))),
    h("span.row.played-by", game.players.map(asThen)),
    game.unjudged !== "" && h("span.chip.unjudged", sign("❓"), game.unjudged),
  ];
  return h("li.panel",
    game.players.length ? h("a", { href: `#/review/${name}` }, facts) : h("p.note", { dir: "auto" }, game.error),
    game.resumable && button(".sun", () => resume(game.name), sign("⏯️"), text("review.go-on")),
    game.error && button(".small.danger", remove, sign("🗑️"), text("review.delete")),
  );
}

function state({ error, running, winner, ended }) {
  if (error) return h("span.chip.bad", sign("⚠️"), text("review.is-damaged"));
  if (running) return h("span.chip.now", sign("🔴"), text("review.running"));
  if (winner) return h("span.chip.good", sign("🏆"), say("table.wins", { player: winner }));
  return h("span.chip", text(ended ? "review.ended" : "review.unfinished"));
}
