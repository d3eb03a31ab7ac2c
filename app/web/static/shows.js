// What the page makes a show of: a parade, a turn-round, Red Alert, "last card" and a win.
import { h, sign } from "./dom.js";
import { art, card } from "./pieces.js";
import { say, text } from "./words.js";

/** @typedef {{parades: string, clockwise: boolean, parade: number}} Game */

const MOST_MARCHING = 6;
const FLAKES = 36;

/** @param {boolean} clockwise */
export const arrow = (clockwise) => h(`b.arrow${clockwise ? "" : ".back"}`, { "aria-hidden": true }, clockwise ? "↻" : "↺");

/** The picture of each, and its words. @type {Record<string, (game: Game) => [unknown, unknown]>} */
const SHOWS = {
  parade: ({ parade: count, parades }) =>
    [[sign("🥁"), Array.from({ length: Math.min(count, MOST_MARCHING) }, () => art(parades))], say("table.parade", { count })],
  "turn-round": ({ clockwise }) => [arrow(clockwise), text("table.reversal")],
  "red-alert": () => [["🚨", "🤫", "🚨"].map(sign), text("table.red-alert")],
  "last-card": () => [[sign("☝️"), card("back")], text("table.last-card")],
};

/** @param {string} show @param {Game} game */
export function showOf(show, game) {
  const [picture, words] = SHOWS[show](game);
  return h(`.show.${show}`, h(".rebus", picture), h("p", words));
}

/** It falls a few times, and without motion it is not seen at all. */
export const confetti = () =>
  h(".confetti", { "aria-hidden": true }, Array.from({ length: FLAKES }, (_, flake) =>
    h(`i.p${flake % 10}`, { style: { "--across": flake / FLAKES, "--late": Math.random(), "--slow": Math.random() } })));
