// Which voices are listened for, and the takes that they hold.
import { button, h, sign } from "./dom.js";
import { live, post, save, view } from "./link.js";
import { art, iconButton } from "./pieces.js";
import { brokenOff, editThing, tile, wayOn } from "./shelf.js";
import { meter, trouble } from "./step-camera.js";
import { namesOf } from "./step-players.js";
import { lessonOf, soundLesson } from "./step-sounds-lesson.js";
import { nameOf, say, text } from "./words.js";

const chosenSet = (v) => v.choices.voice_sets.find((set) => set.name === v.settings.voices);
const teach = (wanted, afresh = false, name = null) => () => post("shelves/voices/teach", { wanted, afresh, name }).then(() => scrollTo(0, 0));

export const soundsStep = () => live("div", (v) => Boolean(lessonOf(v)), (teaching) => (teaching ? soundLesson() : choice()));

export const unheardNote = (calls) =>
  calls.length > 0 && h("a.note", { href: "#/set-up/sounds" }, sign("🎤"), " ", say("sounds.unheard", { calls: calls.map(nameOf).join(" · ") }));

const choice = () =>
  h(".halves",
    h(".panel.stack.prompt",
      live(".stack", (v) => brokenOff(v.choices.voice_sets, v.settings.voices, (set) => set.lacks > 0 && set.takes.length > 0), (set) =>
        wayOn(set, text("sounds.go-on"), teach("missing", false, set?.name))),
      live(".stack.centred", (v) => [chosenSet(v)?.takes.length > 0, v.choices.unheard, v.choices.unheard_words], invitation),
      meter(),
      trouble("microphone"),
      h("p.hint", sign("🔒"), " ", text("sounds.stored"), " ", h("a.link", { href: "#/data" }, text("data.title")))),
    h(".panel.stack",
      h("h3", text("sounds.which")),
      live("ul.shelf", (v) => [v.choices.voice_sets, v.settings.voices], shelf),
      live(".stack", (v) => [chosenSet(v), namesOf(v)], ([set, names]) => set?.takes.length > 0 && takes(set, names))),
  );

function invitation([taught, unheard, unheardWords]) {
  const missing = [...unheard, ...unheardWords];
  const choir = h(".row.choir", view.choices.animals.slice(0, 5).map((animal) => art(animal, ".star")));
  const words = button(".small", teach("words"), sign("💬"), text("sounds.words"));
  if (!taught) return [choir, unheardNote(unheard), button(".sun.big", teach("all"), sign("🎤"), text("sounds.start")), !unheardWords.length && words];
  return [
    choir,
    missing.length ? unheardNote(missing) : h("p.note.good", sign("🎉"), " ", text("sounds.finished")),
    missing.length > 0 && button(".sun.big", teach("missing"), sign("🎤"), text("sounds.go-on")),
    h(".row",
      button(".small", teach("all"), sign("🔁"), text("sounds.all-again")),
      words,
      button(".small", teach("all", true), sign("➕"), text("sounds.another"))),
  ];
}

function shelf([sets, voices]) {
  const pictures = () => view.choices.voice_pictures.map((animal) => [animal, h("img.portrait", { src: `/art/${animal}`, alt: nameOf(animal) })]);
  const own = (set) => tile({
    picture: art(set.picture, ".portrait"),
    title: set.title,
    detail: set.takes.length ? say("sounds.takes", { count: set.takes.length }) : text(set.saved ? "sounds.from-games" : "shelf.damaged"),
    chosen: set.name === voices,
    choose: () => save({ voices: set.name }),
    edit: () => editThing("voices", set, pictures()),
  });
  const builtIn = { picture: art("talk", ".portrait"), title: text("sounds.built-in"), chosen: !voices, choose: () => save({ voices: null }) };
  return [tile(builtIn), sets.map(own)];
}

function takes(set, names) {
  const row = ({ call, speaker }, number) => {
    const player = speaker === "table" ? text("sounds.anyone") : names.find((name) => name.toLowerCase() === speaker) ?? speaker;
    const listen = () => new Audio(`/api/shelves/voices/take?${new URLSearchParams({ name: set.name, number })}`).play().catch(() => {});
    const named = { call: nameOf(call), player };
    return h("li", art(call, ".portrait"), h("span", h("b", named.call), " ", h("bdi.hint", player)),
      iconButton("🔊", text("sounds.listen", named), listen),
      iconButton("🔁", text("sounds.redo", named), teach(number)));
  };
  return h("details", h("summary", text("sounds.each")), h("ul.stack.takes", set.takes.map(row)));
}
