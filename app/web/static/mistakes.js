// A picture for each mistake, for a child who cannot read. Where it can, it shows what would have been right.
import { h } from "./dom.js";
import { art, badge, card } from "./pieces.js";
import { text } from "./words.js";

const crossed = (picture) => h("span.crossed", picture);
const bubble = (picture) => h("span.said", picture);

/** `why` is the ruling's evidence: who was `due` or `accused`, the `top` card, and the `call` that was owed. */
const PICTURES = {
  "out-of-turn": ({ due }, { places }) => ["👉", due ? badge(due, places) : "⏳"],
  "no-match": ({ top }) => (top?.includes(" ") ? [h(`span.card.${top.split(" ")[0]}`), "/", art(top.split(" ")[1])] : ["🃏", "≠", "🃏"]),
  "not-donkey": (_, { parades }) => [art(parades), art(parades), art(parades)],
  "sound-on-silent": (why) => [why.card && card(why.card), "🤫"],
  "no-sound": ({ call }) => ["🗣️", bubble(call ? art(call) : "❓")],
  "wrong-sound": ({ call }) => [crossed("💬"), bubble(call ? art(call) : "❓")],
  "no-greeting": (why) => ["👋", why.card ? art(why.card.split(" ").at(-1)) : "👑"],
  "no-last-card": () => [card("back"), bubble("☝️")],
  "spoke-in-red-alert": () => ["🚨", crossed("💬")],
  "false-accusation": ({ accused }, { places }) => [accused ? badge(accused, places) : "😇", "👍"],
};

export const mistakePicture = (mistake, why, game) =>
  h("span.mistake", { role: "img", "aria-label": text(`mistake.${mistake}`), dir: "ltr" }, PICTURES[mistake](why, game));
