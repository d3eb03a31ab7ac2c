// The frame around the pages, and which page the address asks for.
import { childPage } from "./child.js";
import { childrenPage, hasChildren } from "./children.js";
import { dataPage } from "./data.js";
import { button, fill, h, sign } from "./dom.js";
import { filmPage } from "./film.js";
import { firstGamePage } from "./first-game.js";
import { gamesPage, reviewPage } from "./games.js";
import { homePage, letters } from "./home.js";
import { keyPage } from "./key.js";
import { connect, live, post, quit, view, watch } from "./link.js";
import { newCardsPage } from "./new-cards.js";
import { browserAdvice, pageAsDevice, PHONE } from "./page-device.js";
import { art, ask, confirm, iconButton } from "./pieces.js";
import { setUpPage } from "./setup.js";
import { tablePage } from "./table.js";
import { loadWords, text, words } from "./words.js";

const PAGES = {
  start: firstGamePage, "set-up": setUpPage, table: tablePage, "new-cards": newCardsPage,
  games: gamesPage, review: reviewPage, data: dataPage, video: filmPage, key: keyPage, children: childrenPage, child: childPage,
};

const deviceNotes = h(".stack");

function show() {
  const [, page, part] = location.hash.split("/");
  document.querySelector("dialog")?.close();
  document.querySelector("nav").replaceWith(live("nav", (v) => [Boolean(v.game), hasChildren(v)], (state) => links(page, state)));
  showAlarms();
  fill(document.querySelector("main"), (Object.hasOwn(PAGES, page) ? PAGES[page] : homePage)(part));
  scrollTo(0, 0);
}

function links(current, [playing, anyChildren]) {
  const link = (page, emoji) =>
    h("a", { href: `#/${page}`, "aria-current": page === current ? "page" : null },
      sign(emoji), h("span.label", text(`page.${page}`)));
  return [
    h("a.logo", { href: "#/" }, art("rooster"), letters()),
    playing && link("table", "🃏"),
    anyChildren && link("children", "🦊"),
    link("set-up", "🧩"),
    link("games", "📖"),
    button(".quit", () => askToQuit(playing), { "aria-label": text("page.quit") }, sign("🚪"), h("span.label", text("page.quit"))),
  ];
}

async function askToQuit(playing) {
  const anyway = Boolean(view.unsaved);
  if (!(await (anyway ? ask(text("page.quit-sure"), lastChance) : confirm(text(playing ? "page.quit-game" : "page.quit-sure"))))) return;
  await quit(anyway);
  removeEventListener("hashchange", show);
  fill(document.body, h("main", h(".home", h("h1", letters()), h("p", text("page.goodbye")))));
}

const lastChance = (answer) =>
  live(".stack", (v) => v.unsaved_games, (games) => [
    games.length > 0 && [h("p.note.bad", text("error.unsaved")), h("p", text("page.download-hint"))],
    games.map((name, number) =>
      h("a.button.go", { href: `/api/games/unsaved/${number}`, download: `${name}.jsonl` }, sign("💾"), text("page.download-game"), games.length > 1 && ` ${number + 1}`)),
    button(".danger", () => answer(true), sign("🚪"), text(games.length > 0 ? "page.quit-anyway" : "page.quit")),
  ]);

function showAlarms() {
  fill(document.querySelector("#alarms"), live(".stack", alarms, (lines) => lines.map(alarm)), deviceNotes);
}

function alarms({ online, notice, unsaved, clips, streams, stations, game }) {
  if (!online) return [{ emoji: "🔌", line: text("page.offline") }];
  const emojis = { camera: "📷", microphone: "🎤", speaker: "🔈" };
  const lost = game && !game.simulated ? Object.values(streams).filter((s) => ["lost", "silent"].includes(s.state)) : [];
  return [
    ...lost.map(({ stream, state }) => ({ emoji: emojis[stream], line: `${text(`stream.${stream}-${state}`)} ${browserAdvice(stream)}`.trim() })),
    stations[PHONE].battery_low && { emoji: "🔋", line: text("phone.battery") },
    // One at a time, or they would push the game off the screen.
    (game?.troubles ?? []).map((cause) => ({ emoji: "💡", line: text(`trouble.${cause}`), trouble: `${game.session} ${cause}` }))
      .find(({ trouble }) => !sessionStorage.getItem(trouble)),
    unsaved && { emoji: "💾", line: unsaved },
    clips && { emoji: "🎬", line: clips },
    notice && { emoji: "⚠️", line: notice, closable: true },
  ].filter(Boolean);
}

/** It is not shown again in that game. */
function closeTrouble(trouble) {
  sessionStorage.setItem(trouble, "closed");
  showAlarms();
}

function alarm({ emoji, line, closable, trouble }) {
  const close = () => (trouble ? closeTrouble(trouble) : post("notice/close"));
  return h("p.note", h("span", sign(emoji), " ", line), Boolean(closable || trouble) && iconButton("✕", text("page.close"), close));
}

await connect();
await loadWords();
addEventListener("hashchange", show);
show();
pageAsDevice(deviceNotes);
watch(document.body, (v) => v.settings.language, (code) => code !== words.code && loadWords().then(show));
// A game that starts on one screen comes up on all that are waiting for it.
let session = view.game?.session;
watch(document.body, (v) => v.game?.session, (now) => {
  if (now && now !== session && !/^#\/(games|review|data|new-cards|child)/.test(location.hash)) location.hash = "#/table";
  session = now;
});
