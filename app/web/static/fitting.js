// Things are as large as their room allows, and names never break inside a word.
import { h } from "./dom.js";

const [SMALLEST_SCALE, SCALE_STEP] = [0.15, 0.94];

const pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} line */
function ems(line) {
  pen.font = `800 100px ${getComputedStyle(document.documentElement).fontFamily}`;
  return pen.measureText(line.trim()).width / 100;
}

/**
 * Tells the stylesheet how wide the words are on one line, and on two. It chooses the size from that, up to `--largest`.
 * @param {HTMLElement} words
 */
export function fitted(words) {
  const whole = words.textContent ?? "";
  const breaks = [...whole.matchAll(/[ -]/g)].map(({ index }) => index + 1);
  const halved = breaks.map((at) => Math.max(ems(whole.slice(0, at)), ems(whole.slice(at))));
  return h("span.fitted", { style: { "--one-line": ems(whole), "--two-lines": Math.min(ems(whole), ...halved) } }, words);
}

/**
 * Lowers `--scale` until `content` is no higher than `room`, whenever either changes. The stylesheet says what that shrinks.
 * @param {HTMLElement} room @param {HTMLElement} content
 */
export function shrunkInto(room, content) {
  function shrink() {
    for (let scale = 1; scale > SMALLEST_SCALE; scale *= SCALE_STEP) {
      room.style.setProperty("--scale", String(scale));
      if (content.offsetHeight <= room.clientHeight) break;
    }
  }
  new ResizeObserver(shrink).observe(room, { box: "border-box" });
  new MutationObserver(shrink).observe(content, { childList: true, subtree: true });
  room.append(content);
  return room;
}
