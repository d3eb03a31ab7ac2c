import { button, h, sign } from "./dom.js";
import { begin, live, post, save, view } from "./link.js";
import { picture } from "./picture.js";
import { art, card, entry, legend, select } from "./pieces.js";
import { cardName, nameOf, say, text } from "./words.js";

const lessonOf = (v) => (v.preparing?.lesson?.kind === "cards" ? v.preparing.lesson : null);
const steer = (move, face) => post(`lesson/${move}`, { face });

export const deckStep = () => live("div", (v) => Boolean(lessonOf(v)), (teaching) => (teaching ? lesson() : choice()));

function choice() {
  const changeAnimals = (change) => save(() => ({ animals: [...new Set(change(view.choices.animals))] }));
  const tile = (animal, chosen) =>
    button("", () => changeAnimals((all) => (chosen ? all.filter((other) => other !== animal) : [...all, animal])),
      { "aria-pressed": chosen }, art(animal), nameOf(animal));
  const print = (paper) => h("a.button.small", { href: `/api/deck.pdf?paper=${paper}`, download: "cocotaki.pdf" }, sign("🖨️"), paper);
  return h(".halves",
    h(".panel.stack",
      live(".stack", (v) => [v.choices.editions, v.settings.edition, v.choices.symbols], ([editions, chosen, symbols]) => [
        select(text("deck.edition"), Object.entries(editions), chosen, (edition) => save({ edition })),
        Object.keys(symbols).length > 0 && [h("p", text("deck.symbols")), legend(symbols)],
      ]),
      h("h3", text("deck.animals")),
      live(".animals", (v) => [v.choices.offered_animals, v.choices.animals], ([offered, chosen]) =>
        offered.map((animal) => tile(animal, chosen.includes(animal)))),
      entry(text("deck.other"), text("page.add"), (animal) => changeAnimals((all) => [...all, animal.toLowerCase()])),
    ),
    h(".stack",
      live(".panel.stack", (v) => [v.choices.decks, v.settings.deck, v.choices.untaught.length], ([decks, chosen, count]) => [
        select(text("deck.which"), [[null, text("deck.built-in")], ...decks.map((name) => [name, name])], chosen, (deck) => save({ deck })),
        count > 0 && h("p.note", say("deck.untaught", { count })),
        !chosen && h("p.hint", text("deck.own")),
        h(".row",
          chosen && button(".sun", () => begin("more-cards"), sign("✏️"), text("deck.more")),
          button(chosen ? "" : ".sun", () => begin("cards"), sign("🎓"), text("deck.teach"))),
      ]),
      h(".panel.stack", h("h3", text("deck.print")), h("p.hint", text("deck.print-hint")), h(".row", ["A4", "Letter"].map(print))),
    ),
  );
}

function lesson() {
  const ask = (v) => lessonOf(v) && { face: lessonOf(v).waiting[0], trouble: lessonOf(v).trouble };
  return h(".stack",
    h(".halves.lesson", picture(), live(".panel.stack.prompt", ask, (asked) => asked && prompt(asked))),
    h(".panel.stack",
      live(".stack", lessonOf, (now) => now && progress(now)),
      entry(text("deck.other-card"), text("page.add"), (face) => steer("again", written(face))),
    ),
  );
}

/** People type a card in their own language, in either order. */
function written(typed) {
  const parts = typed.toLowerCase().split(/[\s,]+/);
  const colour = ["red", "yellow", "green", "blue"].find((each) => parts.includes(text(`colour.${each}`).toLowerCase()));
  if (!colour) return typed;
  const name = parts.filter((part) => part !== text(`colour.${colour}`).toLowerCase()).join(" ");
  return `${colour} ${view.choices.offered_animals.find((animal) => nameOf(animal).toLowerCase() === name) ?? name}`;
}

function prompt({ face, trouble }) {
  if (!face) {
    return [art("lion", ".star"), h("h1", text("deck.finished")), h("p", text("deck.check")),
      button(".go", () => steer("done"), text("page.done"))];
  }
  const symbol = view.choices.symbols[face.split(" ").at(-1)];
  return [
    h("h2", text("deck.lay")),
    h(".row", card(face), h("h1", { "data-face": face }, cardName(face), symbol && h("bdi.chip", { dir: "ltr" }, symbol))),
    trouble && h("p.note", say(`deck.${trouble[0]}`, { card: trouble[1] && cardName(trouble[1]) })),
    h(".row",
      button("", () => steer("take"), sign("📸"), text("deck.now")),
      button("", () => steer("skip"), text("page.skip")),
      button("", () => steer("stop"), text("page.stop"))),
  ];
}

function progress({ faces, waiting, photos }) {
  const photo = (face) =>
    face in photos && h("img.photo", { src: `/api/lesson/photo?face=${encodeURIComponent(face)}&take=${photos[face]}`, alt: "" });
  const tile = (face) =>
    button(".bare", () => steer("again", face), { "aria-current": face === waiting[0] ? "step" : null }, card(face), photo(face));
  const done = faces.length - waiting.length;
  return [
    h(".row.between", h("span.hint", text("deck.how")), say("deck.progress", { done, all: faces.length })),
    h(".faces", faces.map(tile)),
  ];
}
