// The card lesson: what to lay next, and what has been taught so far.
import { button, h, sign } from "./dom.js";
import { live, post, view } from "./link.js";
import { picture } from "./picture.js";
import { art, card, entry } from "./pieces.js";
import { noCamera } from "./step-camera.js";
import { cardName, say, text } from "./words.js";

export const lessonOf = (v) => (v.preparing?.lesson?.kind === "cards" ? v.preparing.lesson : null);
const steer = (move, face) => post(`lesson/${move}`, { face });

export function cardLesson() {
  return h(".stack",
    noCamera(),
    h(".halves.lesson", picture(), live(".panel.stack.prompt", lessonOf, (now) => now && (now.waiting.length ? prompt(now) : ending(now)))),
    h(".panel.stack",
      live(".stack", lessonOf, (now) => now && progress(now)),
      entry(text("deck.other-card"), text("page.add"), (face) => steer("again", face)),
    ),
  );
}

function prompt({ waiting: [face], trouble, new_animal: name }) {
  const symbol = view.choices.symbols[face.split(" ").at(-1)];
  const twin = trouble?.[1] && cardName(trouble[1]);
  return [
    h("h2", text("deck.lay")),
    h(".row", card(face), h("h1", { "data-face": face }, cardName(face), symbol && h("bdi.chip", { dir: "ltr" }, symbol))),
    name && h("p.hint", say("naming.new", { name })),
    trouble && h("p.note", say(`deck.${trouble[0]}`, { card: twin })),
    twin && h(".row",
      button(".small", () => steer("replaces"), say("deck.replaces", { card: twin })),
      button(".small", () => steer("differs"), text("deck.differs"))),
    h(".row",
      button("", () => steer("take"), sign("📸"), text("deck.now")),
      button("", () => steer("skip"), text("page.skip")),
      button("", () => steer("stop"), text("page.stop"))),
  ];
}

function ending({ faces, photos }) {
  const missing = faces.filter((face) => !(face in photos));
  const nothing = missing.length === faces.length;
  return [
    !missing.length && art("lion", ".star"),
    h("h1", text(nothing ? "deck.nothing" : "deck.finished")),
    !nothing && missing.length > 0 && h("p.note", say("deck.skipped", { cards: missing.map(cardName).join(", ") })),
    !nothing && h("p", text("deck.check")),
    button(".go", () => steer("done"), text("page.done")),
  ];
}

function progress({ faces, waiting, photos }) {
  const photo = (face) =>
    face in photos && h("img.photo", { src: `/api/lesson/photo?face=${encodeURIComponent(face)}&take=${photos[face]}`, alt: "" });
  const tile = (face) =>
    button(".bare", () => steer("again", face), { "aria-current": face === waiting[0] ? "step" : null }, card(face), photo(face));
  return [
    h(".row.between", h("span.hint", text("deck.how")), say("deck.progress", { done: Object.keys(photos).length, all: faces.length })),
    h(".faces", faces.map(tile)),
  ];
}
