// The front page: a second game is one tap away.
import { dealing } from "./child-terms.js";
import { endGame, inPlay } from "./corrections.js";
import { button, fill, h, sign } from "./dom.js";
import { get, live, post, save, view } from "./link.js";
import { boxCheck } from "./new-cards.js";
import { phones } from "./phones.js";
import { card, select, who } from "./pieces.js";
import { suggestions } from "./suggestions.js";
import { phoneIsThere } from "./use-my-phone.js";
import { voiceOffer } from "./voice.js";
import { text } from "./words.js";

const FAN = ["blue cow", "green frog", "red lion", "yellow sheep", "blue donkey"];

export const letters = () => h("span.letters", [...text("page.title")].map((letter) => h("span", letter)));

export async function start(how, body) {
  if (how !== "demo" && !(await phoneIsThere())) return;
  await post(`game/${how}`, body);
  location.hash = "#/table";
}

export function homePage() {
  const fan = FAN.map((face, index) => h("span", { style: { "--off": index - 2 } }, card(face)));
  return h(".home",
    h(".fan", { "aria-hidden": true }, fan),
    h("h1", letters()),
    h("p", text("page.tagline")),
    live(".stack.centred", ({ game, settings, choices }) => ({
      playing: inPlay(game),
      begins: settings.groups.length > 0 ? "#/children" : "#/start",
      players: settings.players.map((player) => player.name),
      ids: settings.players.map(({ name }) => settings.children.find((child) => child.name === name).id),
      deal: { hand: choices.hand, hands: choices.hands },
    }), wayIn),
    suggestions(),
    boxCheck(),
    unfinishedOffer(),
    h(".row",
      button("", () => start("demo"), sign("🍿"), text("page.demo")),
      h("a.button", { href: "#/video" }, sign("🎞️"), text("film.title")),
      button("", phones, sign("📱"), text("page.phones")),
      live(".language", (v) => [v.choices.languages, v.settings.language], ([languages, chosen]) =>
        select(text("page.language"), languages.map(({ code, name }) => [code, name]), chosen, (language) => save({ language }))),
    ),
    voiceOffer(),
    h("p.hint", sign("🔒"), " ", text("page.private"), " ", text("page.translated"), " ", h("a.link", { href: "#/data" }, text("data.title"))),
  );
}

const when = (started) =>
  started && new Date(started).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

/** A game that was started by mistake after a crash gives way, once people agree. */
export async function resume(name) {
  if (!view.game || (await endGame())) await start("resume", { name });
}

export function unfinishedOffer() {
  const offer = h(".row");
  const show = (game) => game && fill(offer,
    button(".sun", () => resume(game.name), sign("⏯️"), text("page.go-on")),
    h("span.hint", when(game.started)));
  if (view.online) get("games/latest/unfinished").then(show);
  return offer;
}

function wayIn({ playing, begins, players, ids, deal }) {
  if (playing) return h("a.button.go.big", { href: "#/table" }, sign("🃏"), text("page.resume"));
  if (players.length < 2) return h("a.button.go.big", { href: begins }, sign("▶"), text("page.begin"));
  return [
    h(".row", players.map((player, place) =>
      h("a", { href: `#/child/${ids[place]}`, title: text("children.page-of", { player }) }, who(player, players)))),
    h("p.note", dealing(deal)),
    button(".go.big", () => start("start"), sign("▶"), text("page.play")),
  ];
}
