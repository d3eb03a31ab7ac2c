// Which box is played with, and what is in it.
import { button, fill, h, sign } from "./dom.js";
import { takeOut } from "./key.js";
import { begin, live, post, save, view } from "./link.js";
import { checkLink } from "./new-cards.js";
import { art, card, entry, legend, select, toggle } from "./pieces.js";
import { brokenOff, editThing, tile, wayOn } from "./shelf.js";
import { noCamera } from "./step-camera.js";
import { cardLesson, lessonOf } from "./step-deck-lesson.js";
import { cardName, nameOf, say, text } from "./words.js";

const NAMED_AT_MOST = 8;
// While a new box is being described, choosing its edition must not bring back an old box.
let describingNew = false;

export function deckStep() {
  describingNew = false;
  return live("div", (v) => Boolean(lessonOf(v)), (teaching) => (teaching ? cardLesson() : choice()));
}

const chosenBox = (v) => v.choices.boxes.find((box) => box.name === v.settings.deck);

const photo = (box, face) =>
  h("img.photo", { src: `/api/shelves/boxes/photo?${new URLSearchParams({ name: box.name, face, saved: box.saved })}`, alt: cardName(face) });

function printing() {
  const links = h(".row");
  const link = (paper, lowInk) =>
    h("a.button.small", { href: `/api/deck.pdf?paper=${paper}&low_ink=${lowInk}`, download: "cocotaki.pdf" }, sign("🖨️"), paper);
  const offer = (lowInk) => fill(links, ["A4", "Letter"].map((paper) => link(paper, lowInk)));
  return h(".panel.stack",
    h("h3", text("deck.print")),
    h("p.hint", text("deck.print-hint"), " ", text("printing.rules")),
    toggle(text("printing.low-ink"), false, offer, text("printing.low-ink-hint")),
    offer(false));
}

function choice() {
  return h(".halves",
    h(".stack",
      h(".panel.stack",
        h("h3", text("deck.which")),
        live("ul.shelf", (v) => [v.choices.boxes, v.settings.deck, v.choices.built_in], shelf),
        live(".stack", (v) => brokenOff(v.choices.boxes, v.settings.deck, (box) => box.faces.length < box.all && box.unconfirmed === undefined), (box) =>
          wayOn(box, text("deck.go-on"), () => save({ deck: box.name }).then(() => begin("more-cards")))),
        noCamera(),
        live(".stack", (v) => [chosenBox(v), v.choices.faces, v.choices.untaught], contents),
      ),
      printing(),
    ),
    description(),
  );
}

function shelf([boxes, deck, builtIn]) {
  const choose = (name) => () => {
    describingNew = false;
    return save(name || builtIn ? { deck: name } : { deck: null, edition: "rulebook" });
  };
  const own = (box) => tile({
    picture: box.picture ? photo(box, box.picture) : card(null),
    title: box.title,
    detail: box.all ? [view.choices.editions[box.edition], " · ", say("deck.progress", { done: box.faces.length, all: box.all })] : text("shelf.damaged"),
    chosen: box.name === deck,
    choose: choose(box.name),
    edit: () => edit(box),
  });
  return [tile({ picture: card("blue cow"), title: text("deck.built-in"), chosen: !deck && builtIn, choose: choose(null) }), boxes.map(own)];
}

function edit(box) {
  const editions = Object.entries(view.choices.editions);
  editThing("boxes", box, box.faces.map((face) => [face, photo(box, face)]),
    box.all && select(text("deck.edition"), editions, box.edition, (edition) => save({ deck: box.name, edition, animals: null, box: null })));
}

function contents([box, faces, untaught]) {
  const named = untaught.slice(0, NAMED_AT_MOST).map(cardName).join(", ") + (untaught.length > NAMED_AT_MOST ? ", …" : "");
  const missing = untaught.length > 0 && h("p.note", say("deck.untaught", { count: untaught.length }), h("small.cause", named));
  if (!box) return [missing, h("p.hint", text("deck.own")), h(".row", button(".sun", () => begin("cards"), sign("🎓"), text("deck.teach")))];
  const redo = (face) => post("shelves/boxes/redo", { face }).then(() => scrollTo(0, 0));
  const face = (name) => button(".bare", () => redo(name), { title: cardName(name) }, box.faces.includes(name) ? photo(box, name) : card(name));
  return [
    missing,
    h(".row",
      checkLink(box.name, box.unconfirmed),
      button(untaught.length ? ".sun" : "", () => begin("more-cards"), sign("🎓"), text(untaught.length ? "deck.go-on" : "deck.more")),
      button("", describeNew, sign("➕"), text("deck.another"))),
    h("p.hint", text("deck.redo")),
    h(".faces.small-cards", [...new Set([...faces, ...box.faces])].map(face)),
  ];
}

function describeNew() {
  describingNew = true;
  return save(({ edition }) => ({ deck: null, edition, animals: null, box: null }));
}

function description() {
  const changeAnimals = (change) => save(() => ({ animals: change(view.choices.animals) }));
  const changeEdition = (edition) => save(describingNew && !view.settings.deck ? { edition, deck: null } : { edition });
  const animal = (name, chosen) =>
    button("", () => changeAnimals((all) => (chosen ? all.filter((other) => other !== name) : [...all, name])),
      { "aria-pressed": chosen }, art(name), nameOf(name));
  return h(".panel.stack",
    live(".stack", (v) => [v.choices.editions, v.settings.edition, v.choices.symbols], ([editions, chosen, symbols]) => [
      select(text("deck.edition"), Object.entries(editions), chosen, changeEdition),
      Object.keys(symbols).length > 0 && [
        takeOut(chosen),
        h("p", text("deck.symbols")),
        legend(symbols),
        h(".row", h("a.button.small", { href: "#/key" }, sign("🖨️"), text("key.print"))),
      ],
    ]),
    h("h3", text("deck.animals")),
    live(".animals", (v) => [v.choices.offered_animals, v.choices.animals], ([offered, chosen]) =>
      offered.map((name) => animal(name, chosen.includes(name)))),
    entry(text("deck.other"), text("page.add"), (name) => changeAnimals((all) => [...all, name])),
    live(".stack", (v) => v.choices.new_animals, (names) => names.map((name) => h("p.hint", say("naming.new", { name })))),
  );
}
