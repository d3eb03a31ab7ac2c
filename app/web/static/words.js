// The sentences of the message file.
import { h } from "./dom.js";
import { get } from "./link.js";
import { inflected } from "./plurals.js";

/** @type {Record<string, any>} */
export const words = {};

export async function loadWords() {
  Object.assign(words, await get("words"));
  Object.assign(document.documentElement, { lang: words.code, dir: words.direction });
}

export const known = (key) => key in words.sentences;

const parts = (key, values, wrap) =>
  inflected(words.sentences[key] ?? key, words.code, values)
    .split(/\{(\w+)\}/)
    .map((part, index) => (index % 2 ? wrap(values[part] ?? "") : part));

/** Plain text, for attributes. */
export const text = (key, values = {}) => parts(key, values, String).join("");

/** An element in which each blank keeps its own direction: a Hebrew name does not turn an English sentence round. */
export const say = (key, values = {}) => h("span", parts(key, values, (value) => h("bdi", value)));

/** An animal or a call. One that the family made up stays as they wrote it. */
export const nameOf = (word) => words.sentences[`name.${word}`] ?? word;

/** The animal and the colour, if there is one. An animal from a photo's name may have several words. */
export function partsOf(face) {
  const [first, ...rest] = face.split(" ");
  return rest.length ? [rest.join(" "), first] : [first];
}

export function cardName(face) {
  const [animal, colour] = partsOf(face);
  return colour ? text("name.card", { colour: text(`colour.${colour}`), animal: nameOf(animal) }) : nameOf(animal);
}
