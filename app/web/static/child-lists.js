// The dialogs that make a group, change it, and add a list of children.
import { button, fill, h, sign } from "./dom.js";
import { live, post, save, view } from "./link.js";
import { ask, byName, confirm, entry, iconButton, onlyWhile, toggle, who } from "./pieces.js";
import { say, text } from "./words.js";

/**
 * @typedef {{id: string, name: string, animal: string, is_new: boolean}} Child
 * @typedef {{name: string, children: string[]}} Group
 * @typedef {{name: string, id: string | null, known: string | null}} Row `id` is `known` while he is taken to be that child.
 * @typedef {(name: string) => void} Open
 */

/** @param {(groups: Group[]) => Group[]} change */
const changeGroups = (change) => save((/** @type {{groups: Group[]}} */ { groups }) => ({ groups: change(groups) }));

/** @param {Open} open */
export async function newGroup(open) {
  const name = await ask(text("children.new-group"), (/** @type {Open} */ answer) => {
    const form = entry(text("children.group"), text("page.next"), async (/** @type {string} */ typed) => {
      await changeGroups((groups) => [...groups, { name: typed, children: [] }]);
      answer(view.settings.groups.at(-1).name);
    });
    form.querySelector("input").autofocus = true;
    return form;
  });
  if (!name) return;
  open(name);
  await addChildren(name);
}

/** @param {string} name @param {Open} open */
export function editGroup(name, open) {
  const change = (/** @type {(group: Group) => object} */ part) =>
    changeGroups((groups) => groups.map((group) => (group.name === name ? { ...group, ...part(group) } : group)));
  const members = (/** @type {any} */ v) => v.settings.groups.find((/** @type {Group} */ group) => group.name === name)?.children;
  // Those who were in it come first, and nobody moves at a tap.
  const before = members(view), wasIn = (/** @type {Child} */ { id }) => Number(before.includes(id));
  const everybody = () => byName(view.settings.children).sort((/** @type {Child} */ one, /** @type {Child} */ other) => wasIn(other) - wasIn(one));
  const flip = (/** @type {string} */ id) =>
    change(({ children }) => ({ children: children.includes(id) ? children.filter((each) => each !== id) : [...children, id] }));
  return ask(h("bdi", name), (/** @type {() => void} */ close) => {
    const renaming = entry(text("children.group"), text("shelf.rename"), async (/** @type {string} */ typed) => {
      const place = view.settings.groups.findIndex((/** @type {Group} */ group) => group.name === name);
      await change(() => ({ name: typed }));
      open(view.settings.groups[place]?.name ?? "");
      close();
    });
    const field = Object.assign(renaming.querySelector("input"), { value: name });
    const done = () => ([name, ""].includes(field.value.trim()) ? close() : renaming.requestSubmit());
    async function remove() {
      if (await confirm(text("children.ask-delete-group", { name }))) await changeGroups((groups) => groups.filter((group) => group.name !== name));
    }
    return [
      onlyWhile((/** @type {any} */ v) => Boolean(members(v)), close),
      renaming,
      h("p.hint", text("children.members")),
      live(".row", members, (/** @type {string[] | undefined} */ ids) =>
        ids && everybody().map((/** @type {Child} */ child) => button(".small", () => flip(child.id), { "aria-pressed": ids.includes(child.id) }, who(child.name, [])))),
      h(".row.between", button(".danger", remove, sign("🗑️"), text("children.delete-group")), button(".go", done, text("terms.done"))),
    ];
  });
}

/** What was typed for each group and not added. A stray tap beside the dialog must not cost thirty names. @type {Map<string | undefined, string>} */
const drafts = new Map();

/** The names are shown as they were read, before any is added. @param {string | undefined} group */
export function addChildren(group) {
  return ask(text("children.add"), (/** @type {() => void} */ close) => {
    const oninput = () => drafts.set(group, list.value);
    const list = h("textarea", { rows: 8, dir: "auto", autofocus: true, "aria-label": text("children.names"), oninput }, drafts.get(group));
    const step = h(".stack");
    const type = () =>
      fill(step, h("p.hint", text("children.paste")), list,
        h(".choices", button(".go", async () => check(await post("children/read", { text: list.value, group })), text("page.next"))));
    /** @param {Row[]} rows */
    function check(rows) {
      const add = () => post("children", { children: rows, group }).then(() => drafts.delete(group)).then(close);
      const drop = (/** @type {Row} */ row) => iconButton("✕", text("players.remove", { player: row.name }), () => check(rows.filter((each) => each !== row)));
      fill(step,
        h("ul.row.listed", rows.map((row) => h("li.chip", h("bdi", row.name), drop(row)))),
        rows.filter(({ known }) => known).map(sameChild),
        h(".choices", button("", type, text("children.back")), button(".go", add, { disabled: rows.length === 0 }, text("children.add-count", { count: rows.length }))));
    }
    type();
    return step;
  });
}

/** @param {Row} row */
function sameChild(row) {
  /** @type {{children: Child[], groups: Group[]}} */
  const { children, groups } = view.settings;
  const player = children.find(({ id }) => id === row.known)?.name ?? row.name;
  const his = groups.filter((group) => group.children.includes(row.known ?? "")).map(({ name }) => name).join(", ");
  const label = say(his ? "children.same-as-in" : "children.same-as", { name: row.name, player, group: his });
  return toggle(label, Boolean(row.id), (/** @type {boolean} */ same) => Object.assign(row, { id: same ? row.known : null }), text("children.same-hint"));
}
