// What evens out a table of different ages: each child's level, hand and limit, and how to say the name.
import { button, h, sign } from "./dom.js";
import { live, post, save, view } from "./link.js";
import { ask, stepper, toggle, who } from "./pieces.js";
import { say, text } from "./words.js";

const LEVELS = { learning: "🐣", easy: "🙂", full: "🧐" };
const LOWEST_LIMIT = 2, MOST_CARDS = 99;

export const changePlayers = (change) => save(({ players }) => ({ players: change([...players]) }));
export const changePlayer = (name, change) =>
  changePlayers((players) => players.map((player) => (player.name === name ? { ...player, ...change } : player)));

function termsOf({ settings, choices }, name) {
  const own = settings.players.find((player) => player.name === name) ?? {};
  return { level: own.level ?? settings.strictness, hand: choices.hands[name], limit: own.limit ?? null, saidAs: own.said_as };
}

export const termsButton = (name, names) =>
  live(".terms", (v) => termsOf(v, name), ({ level, hand, limit }) =>
    button(".small", () => { editTerms(name, names); }, { "aria-label": text("terms.of", { player: name }) },
      sign(LEVELS[level]),
      h("span", text(`terms.${level}`), " ",
        h("small", text("terms.cards", { hand }), limit && [", ", text("terms.at-most", { limit })]))));

function editTerms(name, names) {
  const change = (key) => (value) => changePlayer(name, { [key]: value });
  const terms = () => termsOf(view, name);
  const number = (key, range, save) => h(".number", text(`terms.${key}`), stepper(text(`terms.${key}`), terms()[key], range, save));
  // A new limit leaves room for one fine.
  const switchLimit = (on) => change("limit")(on ? Math.min(MOST_CARDS, terms().hand + Math.max(1, view.choices.fine)) : null);
  return ask(who(name, names), (close) => [
    live(".options", (v) => termsOf(v, name).level, (chosen) =>
      Object.entries(LEVELS).map(([level, emoji]) =>
        button("", () => change("level")(level), { "aria-pressed": level === chosen },
          sign(emoji), text(`terms.${level}`), h("small", text(`terms.${level}-hint`, { cards: view.choices.fine }))))),
    // A child with the table's hand follows it when that changes.
    number("hand", [1, Math.min(MOST_CARDS, view.choices.largest_hand)], (hand) => change("hand")(hand === view.choices.hand ? null : hand)),
    live("div", (v) => termsOf(v, name).limit !== null, (on) => [
      toggle(text("terms.limited"), on, switchLimit, text("terms.limited-hint")),
      on && number("limit", [LOWEST_LIMIT, MOST_CARDS], change("limit")),
    ]),
    pronunciation(name, terms().saidAs, change("said_as")),
    h(".choices", button(".go", () => close(), text("terms.done"))),
  ]);
}

function pronunciation(name, saidAs, keep) {
  const onchange = () => keep(input.value.trim());
  const input = h("input", { value: saidAs, placeholder: name, maxlength: 40, dir: "auto", autocomplete: "off", "aria-label": text("terms.said-as"), onchange });
  return h(".field",
    text("terms.said-as"),
    h(".entry", input, button("", () => post("speaker/name", { name }), sign("🔊"), text("terms.listen"))),
    h("small.hint", text("terms.said-as-hint")));
}

/** How to deal, given everybody's hand. */
export function dealing({ hand, hands }) {
  const sizes = [...new Set(Object.values(hands))];
  if (sizes.length < 2) return say("rules.deal", { hand: sizes[0] ?? hand });
  const each = view.settings.players.map(({ name }, index) => [index > 0 && ", ", h("bdi", name), `\u00a0${hands[name]}`]);
  return h("span", text("terms.deal"), " ", each, ". ", text("terms.deal-rest"));
}
