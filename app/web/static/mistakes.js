// A picture for each mistake, for a child who cannot read. Where it can, it shows what would have been right.
import { h } from "./dom.js";
import { art, badge, card } from "./pieces.js";
import { text } from "./words.js";

const crossed = (picture) => h("span.crossed", picture);
const bubble = (picture) => h("span.said", picture);

/** Each gets who was `due` or `accused`, the `top` card, the card that was `laid` on it, and the `call` that was owed. */
const PICTURES = {
  "out-of-turn": ({ due }, { places }) => ["👉", due ? badge(due, places) : "⏳"],
  "no-match": ({ top }) => (top?.includes(" ") ? [h(`span.card.${top.split(" ")[0]}`), "/", art(top.split(" ")[1])] : ["🃏", "≠", "🃏"]),
  "not-donkey": (_, { parades }) => [art(parades), art(parades), art(parades)],
  "sound-on-silent": ({ laid }) => [laid && h(`span.card.${laid.split(" ")[0]}`), "🤫"],
  "no-sound": ({ call }) => ["🗣️", bubble(call ? art(call) : "❓")],
  "wrong-sound": ({ call }) => [crossed("💬"), bubble(call ? art(call) : "❓")],
  "no-greeting": ({ laid }) => ["👋", laid ? art(laid.split(" ").at(-1)) : "👑"],
  "no-last-card": () => [card("back"), bubble("☝️")],
  "spoke-in-red-alert": () => ["🚨", crossed("💬")],
  "false-accusation": ({ accused }, { places }) => [accused ? badge(accused, places) : "😇", "👍"],
};

export const mistakePicture = ({ mistake, right, card: laid }, game) =>
  h("span.mistake", { role: "img", "aria-label": text(`mistake.${mistake}`), dir: "ltr" }, PICTURES[mistake]({ ...right, laid }, game));
