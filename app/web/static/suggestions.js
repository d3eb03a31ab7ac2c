// The referee's suggestion of a higher level. Only a grown-up's tap changes one.
import { LEVELS } from "./child-terms.js";
import { button, fill, h, sign } from "./dom.js";
import { get, post, view, watch } from "./link.js";
import { badge } from "./pieces.js";
import { say, text } from "./words.js";

/**
 * @typedef {{made: number, cards: number}} Half
 * @typedef {{mistake: string, count: number, trend: {earlier: Half, lately: Half, fading: boolean} | null}} Slip
 * @typedef {{name: string, emoji: string, needs: number, has: number}} Badge
 * @typedef {{name: string, started: string, won: boolean, run: number}} Game
 * @typedef {{id: string, name: string, games: number, wins: number, cards: number, run: number, mistakes: Slip[],
 *   ready_for: "easy" | "full" | null, badges: Badge[], latest: Game[]}} Figures
 */

/** An element that `build` fills from every child's figures, and again when they may have changed. @param {(all: Figures[]) => unknown} build */
export function fromFigures(build) {
  let latest = 0;
  const pick = (/** @type {any} */ v) => v.online && [v.settings.children, seated(v), v.game?.session, v.game?.winner];
  return watch(h(".stack"), pick, async (/** @type {unknown} */ online, /** @type {HTMLElement} */ element) => {
    const asked = ++latest;
    const all = online && view.settings.children.length > 0 ? await get("children") : [];
    if (online && asked === latest) fill(element, build(all));
  });
}

/** @param {Figures} figures */
export function suggestion({ id, name, ready_for: level }) {
  if (!level) return false;
  // With the name, so that a double tap does not also answer for the next child, whose buttons move into this place.
  const label = (/** @type {string} */ key) => ({ "aria-label": `${text(key)}: ${name}` });
  return h(".note.good.suggestion",
    badge(name, []),
    h("p", say("children.ready", { player: name, level: text(`terms.${level}`) }), h("small", text("children.ready-hint"))),
    h(".row",
      button(".go", () => post(`children/${id}`, { level }), label("children.move-up"), sign(LEVELS[level]), text("children.move-up")),
      button("", () => post(`children/${id}/not-yet`), label("children.not-yet"), text("children.not-yet"))));
}

/** @param {any} v @returns {string[]} */
export const seated = (v) => v.settings.players.map((/** @type {{name: string}} */ player) => player.name);

/** For those at the table. */
export const suggestions = () => fromFigures((all) => all.filter(({ name }) => seated(view).includes(name)).map(suggestion));
