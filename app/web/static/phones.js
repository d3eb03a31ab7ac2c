// Lets phones on the Wi-Fi follow the game.
import { fill, h, sign } from "./dom.js";
import { get, post } from "./link.js";
import { ask, toggle } from "./pieces.js";
import { code, stuck } from "./use-my-phone.js";
import { text } from "./words.js";

/** @param {string[]} urls */
const codes = ([url, ...others]) =>
  url ? [h("p", text("page.scan")), code(url), stuck(others.map(code))] : h("p.note.bad", text("page.no-network"));

export async function phones() {
  const element = h(".stack.centred");
  /** @type {[string[] | null, boolean]} */
  let [urls, canSwitch] = await Promise.all([get("phones"), get("phones/switch")]);
  /** @param {boolean} on */
  async function flip(on) {
    try {
      urls = await post("phones/switch", { on });
    } finally {
      show();
    }
  }
  const show = () => fill(element,
    canSwitch && toggle(text("phone.follow"), urls !== null, flip, text("phone.follow-hint")),
    urls && codes(urls),
    h("a.button", { href: "#/set-up/camera" }, sign("📷"), text("phone.as-camera")));
  ask(text("page.phones"), show);
}
