// Single keys for the common buttons. They go by a key's place, so they work whatever letters the keyboard has.
import { h } from "./dom.js";
import { ask } from "./pieces.js";
import { text } from "./words.js";

/** By `KeyboardEvent.code`: the key's name, and its button's. Y and Z are left out, since German keyboards swap them. */
const KEYS = {
  Space: ["Space", "table.pause"],
  KeyU: ["U", "table.undo"],
  KeyR: ["R", "table.redo"],
  KeyC: ["C", "table.card"],
  KeyA: ["A", "table.accuse"],
  KeyF: ["F", "table.no-fine"],
  KeyS: ["S", "table.show-me"],
  KeyM: ["M", "table.grown-ups"],
  KeyH: ["H", "helping.help"],
  KeyJ: ["J", "page.yes"],
  KeyN: ["N", "page.no"],
};

/** The attribute that gives a button its key. */
export const key = (name) => ({ "aria-keyshortcuts": name });

export const showKeys = () =>
  ask(text("table.keys"), () =>
    h("dl.keys", Object.values(KEYS).map(([name, sentence]) =>
      [h("dt", h("kbd", name === "Space" ? text("evening.space") : name)), h("dd", text(sentence))])));

let tabbed = false;
addEventListener("pointerdown", () => (tabbed = false));

addEventListener("keydown", (event) => {
  tabbed ||= event.code === "Tab";
  const busy = event.ctrlKey || event.metaKey || event.altKey;
  // For whoever moves about with Tab, Space still presses the button that has the focus.
  const taken = event.target.matches("input, select, textarea") || (event.code === "Space" && tabbed && event.target !== document.body);
  if (busy || taken || !Object.hasOwn(KEYS, event.code)) return;
  const inFront = [...document.querySelectorAll(".table, dialog[open]")].at(-1);
  const target = [...(inFront?.querySelectorAll(`[aria-keyshortcuts="${KEYS[event.code][0]}"]`) ?? [])].at(-1);
  if (!target) return;
  event.preventDefault();
  if (!event.repeat) target.click();
});
