// All the children, by group. Tapping them seats today's players.
import { addChildren, editGroup, newGroup } from "./child-lists.js";
import { changePlayers, dealing } from "./child-terms.js";
import { inPlay } from "./corrections.js";
import { button, fill, h, sign } from "./dom.js";
import { start } from "./home.js";
import { live, post, view } from "./link.js";
import { badge, byName, iconButton, who } from "./pieces.js";
import { seated, suggestions } from "./suggestions.js";
import { text } from "./words.js";

/** @typedef {import("./child-lists.js").Child} Child @typedef {import("./child-lists.js").Group} Group */

const MOST_OFFERED = 8;

/** A family that has only typed its names meets none of this. @param {any} v */
export const hasChildren = ({ settings }) => settings.groups.length > 0 || settings.children.some((/** @type {Child} */ child) => !child.is_new);

/** @typedef {{name: string}} Player */

/** The names in their order, with null for a chair from which somebody has got up on this page. @type {(string | null)[]} */
let chairs = [];

/** Notes the chairs afresh if anything else has changed the table. @param {Player[]} players */
function chairsOf(players) {
  const names = players.map(({ name }) => name);
  return String(chairs.filter(Boolean)) === String(names) && names.length > 0 ? chairs : names;
}

/** He takes the first free chair, so that one child is swapped for another with two taps. @param {string} name */
const sit = (name) =>
  changePlayers((/** @type {Player[]} */ all) => {
    if (all.some((each) => each.name === name)) return all;
    const before = chairsOf(all), place = before.includes(null) ? before.indexOf(null) : all.length;
    chairs = before.toSpliced(place, 1, name);
    return all.toSpliced(place, 0, { name });
  });

/** @param {(name: string | null) => boolean} leaves */
async function getUp(leaves) {
  await changePlayers((/** @type {Player[]} */ all) => {
    chairs = chairsOf(all).map((name) => (leaves(name) ? null : name));
    return all.filter(({ name }) => !leaves(name));
  });
  // Or the next deal would start a game before all of the next children have been tapped.
  if (view.game && !inPlay(view.game) && seated(view).length < 2) await post("game/give-way");
}

export function childrenPage() {
  const body = h(".stack");
  chairs = [];
  /** This screen opens at the same group next time. @param {string} name */
  function open(name) {
    localStorage.setItem("group", name);
    const pick = (/** @type {any} */ v) => [v.settings.groups, v.settings.children.map((/** @type {Child} */ { id, name }) => ({ id, name }))];
    fill(body, live(".stack", pick, (/** @type {[Group[], Child[]]} */ [groups, children]) => {
      const group = groups.find((each) => each.name === name);
      return [tabs(groups, group, open), tiles(children.filter(({ id }) => !group || group.children.includes(id)), group, open)];
    }));
  }
  open(localStorage.getItem("group") ?? "");
  return h(".stack.children",
    h("header", h("h1", text("children.title")), h("p.hint", text("children.hint"))),
    body,
    suggestions(),
    live(".today", (/** @type {any} */ v) => [seated(v), inPlay(v.game), v.choices.hand, v.choices.hands], today));
}

/** @param {Group[]} groups @param {Group | undefined} shown @param {(name: string) => void} open */
function tabs(groups, shown, open) {
  const tab = (/** @type {string} */ name, /** @type {unknown} */ label) => button("", () => open(name), { "aria-pressed": name === (shown?.name ?? "") }, label);
  return h(".row.groups",
    groups.length > 0 && tab("", text("children.everybody")),
    groups.map(({ name }) => tab(name, h("bdi", name))),
    button(".small", () => { newGroup(open); }, sign("➕"), text("children.new-group")));
}

/** @param {Child[]} children @param {Group | undefined} group @param {(name: string) => void} open */
function tiles(children, group, open) {
  return [
    children.length === 0 && h("p.note", text("children.nobody")),
    h("ul.tiles", byName(children).map(tile)),
    h(".row",
      button(".sun", () => { addChildren(group?.name); }, sign("📋"), text("children.add")),
      group && button("", () => { editGroup(group.name, open); }, sign("✏️"), text("children.edit-group"))),
  ];
}

/** @param {Child} child */
function tile({ id, name }) {
  const label = text("children.page-of", { player: name });
  return h("li",
    live(".seat", (/** @type {any} */ v) => seated(v).indexOf(name) + 1, (/** @type {number} */ place) =>
      button("", () => (place ? getUp((each) => each === name) : sit(name)), { "aria-pressed": place > 0, "data-place": place || null }, badge(name, place ? seated(view) : []), h("bdi", name))),
    h("a.to-page", { href: `#/child/${id}`, "aria-label": label, title: label }, "🏅"));
}

/** @param {[string[], boolean, number, Record<string, number>]} table */
function today([names, playing, hand, hands]) {
  const clear = names.length > 0 && iconButton("🧹", text("children.clear"), () => getUp(() => true));
  if (playing) return [h("p.hint", text("children.next-game")), clear, h("a.button.go", { href: "#/table" }, sign("🃏"), text("page.resume"))];
  return names.length > 0 && [
    h("div", h("ol.row", { "aria-label": text("children.today") }, names.map((name) => h("li", who(name, names)))), names.length > 1 && h("p.hint", dealing({ hand, hands }))),
    clear,
    button(".go.big", () => start("start"), { disabled: names.length < 2 }, sign("▶"), text("page.play")),
  ];
}

/** @param {string} name */
const sitLast = (name) => changePlayers((/** @type {Player[]} */ all) => (all.some((each) => each.name === name) ? all : [...all, { name }]));

/**
 * Remembered children who are not `present`, to be tapped instead of typed. Of many, those who share a group with somebody present.
 * @param {(v: any) => string[]} present @param {(name: string) => unknown} choose
 */
export function others(present = seated, choose = sitLast) {
  /** @param {any} v */
  function away(v) {
    /** @type {{children: Child[], groups: Group[]}} */
    const { children, groups } = v.settings;
    const here = children.filter(({ name }) => present(v).includes(name)).map(({ id }) => id);
    const near = groups.filter((group) => group.children.some((id) => here.includes(id))).flatMap((group) => group.children);
    /** @type {Child[]} */
    const all = byName(children.filter(({ id }) => !here.includes(id)));
    return (all.length > MOST_OFFERED && near.length > 0 ? all.filter(({ id }) => near.includes(id)) : all).map(({ name }) => name);
  }
  return live("div", away, (/** @type {string[]} */ names, /** @type {HTMLElement} */ shown) => {
    const open = Boolean(shown.querySelector("details")?.open); // for the next tap too
    const buttons = h(".row", names.map((name) => button(".small", () => choose(name), who(name, []))));
    return names.length > MOST_OFFERED ? h("details", { open }, h("summary", text("children.others")), buttons) : names.length > 0 && buttons;
  });
}
