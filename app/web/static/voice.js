// Offers the natural voice of the chosen language. Nothing is downloaded until somebody asks.
import { button, fill, h, sign } from "./dom.js";
import { get, post, watch } from "./link.js";
import { text } from "./words.js";

export function voiceOffer() {
  const element = h(".row");
  async function download() {
    fill(element, h("p.note", { role: "status" }, sign("⏳"), " ", text("voice.downloading")));
    await post("voice").finally(show);
  }
  async function show() {
    const lacking = await get("voice");
    fill(element, lacking && [button(".small", download, sign("🔊"), text("voice.download")), h("small.hint", text("voice.download-hint"))]);
  }
  return watch(element, (/** @type {any} */ v) => [v.online, v.settings.language, v.streams.speaker.cause], (/** @type {unknown[]} */ [online]) => online && show());
}
