// The cards that games have met: the strip that fills during play, and the sheet on which a grown-up confirms them.
import { button, fill, h, sign, toast } from "./dom.js";
import { live, post, view } from "./link.js";
import { art, ask, card, entry, iconButton } from "./pieces.js";
import { cardName, nameOf, say, text } from "./words.js";

/** @typedef {{animal: string | null, colour: string | null, leftOut?: boolean}} Answer */
/** @typedef {{animal: string | null, likely: string[], pictures: {key: string, colour: string | null}[]}} Row */
/** @typedef {{rows: Row[], animals: string[], colourless: string[]}} Sheet */

const COLOURS = ["red", "yellow", "green", "blue"];
const OFFERED = 4;

/** What has been mended so far, by picture. It outlasts a visit to another page, as when the next game begins. */
const mended = new Map();

/** @param {string} box @param {string} key */
const photo = (box, key) => h("img.photo", { src: `/api/sheet/picture?${new URLSearchParams({ box, key })}`, alt: "" });

/** @param {string} box @param {number} count */
export const checkLink = (box, count) =>
  count > 0 && h("a.button.sun", { href: `#/new-cards/${encodeURIComponent(box)}` }, sign("🔎"), say("new-cards.check", { count }));

/** For the box of this name, or else the chosen one. @param {string} [name] */
export const boxCheck = (name) =>
  live(".row", (/** @type {any} */ v) => v.choices.boxes.find((/** @type {any} */ box) => box.name === (name ?? v.settings.deck)),
    (/** @type {any} */ box) => box && checkLink(box.name, box.unconfirmed));

export const metCards = () =>
  live(".met", (/** @type {any} */ v) => v.game?.met, (/** @type {{box: string, cards: [string, string | null][]} | null} */ met) =>
    met && [
      h("p.hint", sign("🎓"), " ", text("new-cards.learning")),
      h("ul", met.cards.map(([key, face]) => h("li", { title: face && cardName(face) }, photo(met.box, key), card(face)))),
    ]);

/** @param {string} part */
export function newCardsPage(part = "") {
  const box = decodeURIComponent(part);
  const body = h(".stack");
  const none = () => [h("p.note", text("new-cards.none")), h(".row", h("a.button.go", { href: "#/" }, text("page.done")))];
  post("sheet", { box }).then(
    (/** @type {Sheet} */ sheet) => fill(body, sheet.rows.length > 0 ? wholeSheet(box, sheet) : none()),
    (/** @type {Error} */ refusal) => fill(body, h("p.note.bad", refusal.message)));
  return h(".stack.new-cards", h("h1", sign("🔎"), " ", text("new-cards.title")), body);
}

/** @param {string} box @param {Sheet} sheet */
function wholeSheet(box, sheet) {
  const list = h("ul.stack");
  /** @type {Record<string, Answer>} */
  const answers = Object.fromEntries(sheet.rows.flatMap(({ animal, pictures }) =>
    pictures.map(({ key, colour }) => [key, mended.get(key) ?? { animal, colour }])));

  /** @param {string[]} keys @param {Partial<Answer>} change */
  function mend(keys, change) {
    for (const key of keys) mended.set(key, Object.assign(answers[key], change));
    const place = [...list.querySelectorAll("button")].indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
    draw();
    list.querySelectorAll("button")[place]?.focus({ preventScroll: true });
  }

  /** @param {string[]} keys */
  async function askAnimal(keys) {
    const all = [...new Set([...sheet.animals, ...Object.values(answers).map(({ animal }) => animal), ...sheet.colourless])];
    const animal = await ask(text("new-cards.which"), (/** @type {(animal: string | null) => void} */ answer) => [
      h(".row", keys.map((key) => photo(box, key))),
      h(".animals", all.map((name) => name && animalButton(name, false, () => answer(name)))),
      entry(text("deck.other"), text("page.add"), async (/** @type {string} */ typed) => (/^\p{L}+$/u.test(typed) ? answer(typed.toLowerCase()) : toast(text("error.animal")))),
      h(".row", button("", () => answer(null), sign("🚫"), text("new-cards.leave-out"))),
    ]);
    if (animal !== undefined) mend(keys, { animal, leftOut: !animal });
  }

  /** @param {string} key */
  function picture(key) {
    const { animal, colour, leftOut } = answers[key];
    const isColourless = sheet.colourless.includes(animal ?? "");
    const face = animal && (isColourless ? animal : colour && `${colour} ${animal}`);
    const dot = (/** @type {string} */ name) =>
      button(".bare", () => mend([key], { colour: name }), { "aria-label": text(`colour.${name}`), "aria-pressed": name === colour }, h(`span.card.${name}`));
    return h("li",
      button(".bare.shown", () => askAnimal([key]), { "aria-label": text("new-cards.this-one") }, photo(box, key), leftOut ? sign("🚫") : card(face)),
      !isColourless && h(".dots", COLOURS.map(dot)));
  }

  /** @param {Row} row */
  function drawing({ likely, pictures }) {
    const keys = pictures.map(({ key }) => key);
    const chosen = keys.map((key) => answers[key].animal);
    const offered = new Set([...[...new Set([...likely, ...sheet.animals])].slice(0, OFFERED), ...chosen]);
    return h(`li.panel${chosen.some(Boolean) ? "" : ".doubted"}`,
      h("ul.pictures", keys.map(picture)),
      h(".animals",
        [...offered].map((name) => name && animalButton(name, chosen.includes(name), () => mend(keys, { animal: name, leftOut: false }))),
        iconButton("…", text("new-cards.all-animals"), () => askAnimal(keys))));
  }

  async function keep() {
    const given = Object.entries(answers).filter(([, { animal, leftOut }]) => animal || leftOut);
    await post("sheet/confirm", { box, answers: Object.fromEntries(given) });
    for (const [key] of given) mended.delete(key);
    toast(text(given.length < Object.keys(answers).length ? "new-cards.some-wait" : "new-cards.kept"));
    const { game, film } = /** @type {any} */ (view);
    location.hash = game ? "#/table" : film ? "#/video" : "#/";
  }

  const draw = () => fill(list, sheet.rows.map(drawing));
  draw();
  return [h("p.hint", text("new-cards.hint")), list, h(".row.always-in-view", button(".go.big", keep, sign("👍"), text("new-cards.keep")))];
}

/** @param {string} name @param {boolean} pressed @param {() => void} choose */
const animalButton = (name, pressed, choose) =>
  button("", choose, { "aria-pressed": pressed }, name === "back" ? card(name) : art(name), nameOf(name));
