// Boxes of cards and sets of voices: a tile for each, and the dialog that renames or deletes one.
import { button, h, sign } from "./dom.js";
import { post } from "./link.js";
import { ask, confirm, entry, iconButton } from "./pieces.js";
import { say, text } from "./words.js";

/** Without `edit` it is a built-in thing, which cannot be changed. */
export const tile = ({ picture, title, detail, chosen, choose, edit }) =>
  h("li",
    button(".thing", choose, { "aria-pressed": chosen },
      h("span", { "aria-hidden": true }, picture), h("span", h("bdi", title), detail && h("small", detail))),
    edit && iconButton("✏️", text("shelf.edit", { name: title }), edit));

/** The thing that a lesson has saved last, if that lesson was broken off before it became the chosen one. */
export function brokenOff(things, chosen, isUnfinished) {
  const [latest] = things.filter(({ saved }) => saved).sort((one, other) => other.saved - one.saved);
  return latest && latest.name !== chosen && isUnfinished(latest) ? latest : null;
}

export const wayOn = (thing, label, goOn) =>
  thing && h(".note.row.between", say("shelf.broken-off", { name: thing.title }), button(".sun", goOn, sign("⏯️"), label));

export async function throwAway(kind, { name, title }) {
  const sure = await confirm(text("shelf.ask-delete", { name: title }));
  if (sure) await post(`shelves/${kind}/delete`, { name });
  return sure;
}

/** `pictures` are pairs of a name and its element. */
export function editThing(kind, thing, pictures, more) {
  ask(thing.title, (close) => {
    const label = (change) => post(`shelves/${kind}/label`, { name: thing.name, ...change }).then(close);
    const option = ([picture, shown]) =>
      button(".bare", () => label({ picture }), { "aria-pressed": picture === thing.picture }, shown);
    return [
      entry(text("shelf.new-name"), text("shelf.rename"), (title) => label({ title })),
      more,
      pictures.length > 0 && [h("h3", text("shelf.picture")), h(".faces", pictures.map(option))],
      h(".row", button(".danger", async () => (await throwAway(kind, thing)) && close(), sign("🗑️"), text("shelf.delete"))),
    ];
  });
}
