// A video of a game: drop it in, place the names, and watch the progress.
import { others } from "./children.js";
import { button, h, sign, toast } from "./dom.js";
import { live, pickAgain, post, view, watch } from "./link.js";
import { boxCheck } from "./new-cards.js";
import { bearingOf, edgeAt, placed, spread } from "./picture.js";
import { badge, confirm, entry, iconButton, stepper, who } from "./pieces.js";
import { say, text } from "./words.js";

const MOST_PLAYERS = 10;
// What the parent has answered so far. It outlasts a reload, and a visit to another page, as to change the box's animals.
let answers = JSON.parse(sessionStorage.getItem("film"));
addEventListener("pagehide", () => sessionStorage.setItem("film", JSON.stringify(answers)));

// A file may land anywhere on the page. Left to the browser, it would replace the page with the video.
let dropped = null;
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (!document.querySelector(".film") || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") dropped?.(event.dataTransfer.files[0]);
  });
}

export function filmPage() {
  const stages = { kept, looking: progress, asking: questions, refereeing: progress, done: result, failed: result };
  return h(".stack.film",
    h("h1", sign("🎞️"), " ", text("film.title")),
    live(".stack", (v) => v.film && [v.film.id, v.film.stage], () => {
      if (view.film?.stage !== "asking" || answers?.film !== view.film.id) answers = null;
      return view.film ? [h("p.hint", h("bdi", view.film.name)), stages[view.film.stage]()] : dropZone();
    }));
}

function dropZone() {
  const input = h("input", { type: "file", accept: "video/*,.mkv", onchange: () => send(input.files[0]) });
  const zone = h("label.panel.drop", input, h("span.button.go.big", sign("📂"), text("film.choose")), text("film.drop"));
  const place = h(".stack", zone, h("p.hint", text("film.hint")), h("p.hint", sign("🔒"), " ", text("film.private")));
  dropped = (file) => zone.isConnected && send(file);

  // Unlike fetch, this tells how much has been sent.
  function send(file) {
    if (!file) return;
    const [request, bar] = [new XMLHttpRequest(), h("progress", { max: file.size, "aria-label": text("film.copying") })];
    const copying = h(".panel.stack", h("h2", text("film.copying")), bar, h(".row", button("", () => request.abort(), text("film.cancel"))));
    zone.replaceWith(copying);
    request.upload.onprogress = ({ loaded }) => (bar.value = loaded);
    request.onerror = () => toast(text("film.not-copied"));
    request.onload = () => request.status >= 400 && toast(request.response?.error ?? text("film.not-copied"));
    request.onloadend = () => {
      input.value = "";
      copying.replaceWith(zone);
    };
    request.responseType = "json";
    request.open("POST", `/api/film?name=${encodeURIComponent(file.name)}`);
    request.send(file);
  }
  return place;
}

const drop = (film) => post(`film/cancel?film=${film}`);
const cancel = (film = view.film.id) =>
  button("", async () => (await confirm(text("film.cancel-sure"))) && drop(film), text("film.cancel"));

const kept = () =>
  h(".panel.stack", h("p", text("film.kept")), h(".row", button(".go", () => post("film/look"), sign("▶"), text("film.go-on")), cancel()));

function progress() {
  const title = text(`film.${view.film.stage}`);
  const bar = watch(h("progress", { max: 100, "aria-label": title }), (v) => v.film?.percent ?? 0, (percent, element) => (element.value = percent));
  return [h(".panel.stack", h("h2", title), bar, h("p.hint", text("film.patience")), h(".row", cancel())), games()];
}

const games = () =>
  live("ol.stack", (v) => v.film?.games ?? [], (all) => all.map((game) =>
    h("li.panel.row.between",
      h("div",
        h("h2", say("film.game", game), game.winner && [" ", sign("🏆"), " ", h("bdi", game.winner)]),
        h("p.hint", say("film.counts", game), " ", game.unjudged)),
      h("a.button.go", { href: `#/review/${encodeURIComponent(game.session)}` }, sign("📖"), text("table.review")))));

const result = (film = view.film.id) => [
  view.film.failure && h("p.note.bad", view.film.failure),
  view.film.box && boxCheck(view.film.box),
  games(),
  view.film.notes.map((key) => h("p.note", text(key))),
  h(".row", button(".sun", () => drop(film), text("film.another"))),
];

function questions() {
  const players = view.settings.players.map(({ name }) => ({ name, seat: view.choices.seats[name] }));
  answers ??= { film: view.film.id, players, hand: view.choices.hand };
  return [
    seating(),
    h(".row", button(".go.big", () => post("film/referee", answers), sign("▶"), text("film.start")), cancel()),
  ];
}

function seating() {
  const [marks, roster] = [h(".marks"), h("ol.stack.roster")];
  const still = h("img", { src: `/api/film/picture?${Date.now()}`, alt: text("film.picture"), draggable: "false", onload: draw });
  const picture = h(".picture", still, marks);
  const shape = () => still.naturalWidth / still.naturalHeight || 16 / 9;

  function draw() {
    const names = answers.players.map(({ name }) => name);
    picture.style.setProperty("--shape", shape());
    marks.replaceChildren(...answers.players.map((player) =>
      placed(h(".marker.who.seats", { title: player.name }, badge(player.name, names), h("bdi", player.name)),
        edgeAt(player.seat, view.film.pile, shape()),
        (place) => Object.assign(player, { seat: bearingOf(place, view.film.pile, shape()), placed: true }))));
    roster.replaceChildren(...names.map((player) =>
      h("li.between", who(player, names), iconButton("✕", text("players.remove", { player }), () => seat(answers.players.filter(({ name }) => name !== player))))));
    spread(marks);
  }

  /** Until a name has been dragged, all are spaced evenly, the first at the bottom. */
  function seat(players) {
    const even = !players.some((player) => player.placed);
    answers.players = players.map((player, index) => (even ? { ...player, seat: 180 + (360 * index) / players.length } : player));
    draw();
    pickAgain();
  }

  async function add(name) {
    if (answers.players.some((player) => player.name.toLowerCase() === name.toLowerCase())) toast(text("error.twice", { player: name }));
    else if (answers.players.length >= MOST_PLAYERS) toast(text("error.full", { most: MOST_PLAYERS }));
    else if (name) seat([...answers.players, { name, seat: (answers.players.at(-1)?.seat ?? 0) + 40 }]);
  }

  draw();
  return h(".halves", picture,
    h(".panel.stack",
      h("h2", text("film.who")), h("p.hint", text("film.drag")), roster,
      entry(text("players.name"), text("page.add"), add),
      others(() => answers?.players.map(({ name }) => name) ?? [], add),
      h(".row.between", text("table.dealt"), stepper(text("table.dealt"), answers.hand, [1, 99], (hand) => (answers.hand = hand))),
      h("p.hint", text("film.terms"), " ", h("a.link", { href: "#/set-up/deck" }, text("page.set-up")))));
}
