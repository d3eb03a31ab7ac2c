// Past games. The review itself comes from the referee as HTML, since the exported file is the same page.
import { fill, h, sign } from "./dom.js";
import { resumeButton, when } from "./home.js";
import { get, post, request } from "./link.js";
import { confirm, who } from "./pieces.js";
import { say, text } from "./words.js";

export function gamesPage() {
  const list = h("ul.stack.games");
  get("games").then((games) => fill(list, games.length ? games.map(row) : h("li.panel", text("review.none"))));
  return h(".stack", h("h1", text("review.title")), list);
}

function row(game) {
  if (game.error) return h("li.note", game.error);
  return h("li.panel",
    h("a", { href: `#/review/${encodeURIComponent(game.name)}` },
      h("span", h("b", when(game.started) || game.name), h("br"), h("span.hint", say("review.counts", game))),
      h("span.row", game.players.map((player) => who(player, game.players))),
      game.simulated && h("span.chip", text("review.simulated")),
      game.winner
        ? h("span.chip.good", sign("🏆"), say("table.wins", { player: game.winner }))
        : h("span.chip", text("review.unfinished")),
    ),
    game.resumable && resumeButton(game),
  );
}

export function reviewPage(name) {
  const page = h("div");
  const path = `games/${name}`;
  async function load() {
    const html = await (await request(path)).text();
    fill(page, new DOMParser().parseFromString(html, "text/html").body.firstElementChild);
  }
  page.addEventListener("toggle", ({ target, newState }) => {
    const clip = target.querySelector("video");
    // A phone may insist on a second tap, and then shows its play button.
    if (newState === "open") clip?.play().catch(() => {});
    else clip?.pause();
  }, { capture: true });
  page.addEventListener("click", async ({ target }) => {
    if (target.closest(".overrule")) {
      await post(`${path}/overrule`, { at: Number(target.closest(".moment").dataset.at) });
      await load();
    } else if (target.closest(".delete") && (await confirm(text("review.ask-delete")))) {
      await post(`${path}/delete`);
      location.hash = "#/games";
    }
  });
  load();
  return page;
}
