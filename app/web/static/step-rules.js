import { dealing } from "./child-terms.js";
import { button, h, sign } from "./dom.js";
import { live, save, view } from "./link.js";
import { stepper, toggle } from "./pieces.js";
import { practiceOf, practiceOffer, practiceRound } from "./practice.js";
import { unheardNote } from "./step-sounds.js";
import { known, text } from "./words.js";

const CLIPS = { pile: "🃏", table: "🖼️", off: "🚫" };

export const rulesStep = () => live("div", (v) => Boolean(practiceOf(v)), (practising) => (practising ? practiceRound() : rules()));

const rules = () =>
  h(".stack",
    h(".halves",
      h(".panel.stack",
        live("div", (v) => v.choices.largest_hand, (largest) => number("hand", view.choices.hand, [1, Math.min(largest, 99)])),
        number("box", view.choices.box, [15, 999]),
        live("div", (v) => [v.choices.options, v.settings.rules], ([options, on]) => options.map((name) => option(name, on))),
        h("div", ["announce_turns", "quiet", "rotate_starter"].map(flag)),
        h("p.hint", h("a", { href: "#/set-up/players" }, sign("🐣"), " ", h("u", text("terms.where")))),
      ),
      h(".stack",
        practiceOffer(),
        h(".panel.stack", oneOf("clips", CLIPS), number("clip_megabytes", view.settings.clip_megabytes, [10, 100000], 100)),
      ),
    ),
    live(".stack", (v) => v.choices.unheard, unheardNote),
    live("p.note.deal", ({ choices: { hand, hands } }) => ({ hand, hands }), (deal) => [sign("🃏"), " ", dealing(deal)]),
  );

const sentence = (key) => `rules.${key.replace("_", "-")}`;

const number = (key, value, range, step) =>
  h(".number", text(sentence(key)), stepper(text(sentence(key)), value, range, (now) => save({ [key]: now }), step));

const flag = (key) =>
  live("div", (v) => v.settings[key], (on) => toggle(text(sentence(key)), on, (now) => save({ [key]: now }), text(`${sentence(key)}-hint`)));

/** A family's own edition may have options that no message file names. */
function option(name, on) {
  const change = (now) => save(({ rules }) => ({ rules: [...rules.filter((rule) => rule !== name), ...(now ? [name] : [])] }));
  const key = `option.${name}`;
  return toggle(known(key) ? text(key) : name, on.includes(name), change, known(key) && text(`${key}-hint`));
}

const oneOf = (key, emojis) => [
  h("h3", text(`rules.${key}`)),
  live(".options", (v) => v.settings[key], (chosen) =>
    Object.entries(emojis).map(([value, emoji]) =>
      button("", () => save({ [key]: value }), { "aria-pressed": value === chosen },
        sign(emoji), text(`rules.${key}-${value}`), h("small", text(`rules.${key}-${value}-hint`))))),
];
