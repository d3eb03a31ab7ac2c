// How kind the referee is to each child: one choice, the level. The hand, the limit and how to say the name lie behind it.
import { button, h, sign } from "./dom.js";
import { live, post, save, saveBy, view } from "./link.js";
import { ask, entry, onlyWhile, stepper, toggle, who } from "./pieces.js";
import { say, text } from "./words.js";

export const LEVELS = { learning: "🐣", easy: "🙂", full: "🧐" };
const LOWEST_LIMIT = 2, MOST_CARDS = 99;

export const changePlayers = (change) => save(({ players }) => ({ players: change([...players]) }));
export const changePlayer = (name, change) =>
  changePlayers((players) => players.map((player) => (player.name === name ? { ...player, ...change } : player)));

const termsOf = ({ choices }, name) => choices.child_terms[name] ?? {};

const cardsOf = ({ hand, limit }) => [text("terms.cards", { hand }), limit && [", ", text("terms.at-most", { limit })]];

export const termsButton = (name, names) =>
  live(".terms", (v) => termsOf(v, name), (terms) =>
    button(".small", () => { editTerms(name, names); }, { "aria-label": text("terms.of", { player: name }) },
      sign(LEVELS[terms.level]),
      h("span", text(`terms.${terms.level}`), " ", h("small", cardsOf(terms)))));

function editTerms(name, names) {
  const { id, said_as: saidAs } = view.settings.children.find((child) => child.name === name);
  const change = (key) => (value) => saveBy(`children/${id}`, { [key]: value });
  const terms = () => termsOf(view, name);
  const number = (key, range, save) => h(".number", text(`terms.${key}`), stepper(text(`terms.${key}`), terms()[key], range, save));
  // The highest level brings no limit, so a new one there leaves room for one fine.
  const firstLimit = () => (terms().level === "full" ? Math.min(MOST_CARDS, terms().hand + Math.max(1, view.choices.fine)) : "level");
  // Not by the limit itself, whose field must stay while it is being changed.
  const limitsCauses = (v) => [termsOf(v, name).limit !== null, termsOf(v, name).level, termsOf(v, name).hand];
  return ask(who(name, names), (close) => [
    onlyWhile((v) => Object.hasOwn(v.choices.child_terms, name), close),
    live(".options", (v) => termsOf(v, name).level, (chosen) =>
      Object.entries(LEVELS).map(([level, emoji]) =>
        button("", () => change("level")(level), { "aria-pressed": level === chosen },
          sign(emoji), text(`terms.${level}`), h("small", text(`terms.${level}-hint`, { cards: view.choices.fine }))))),
    h("details",
      live("summary", (v) => termsOf(v, name), (now) => [text("terms.details"), " ", h("span.hint", cardsOf(now))]),
      h(".stack",
        // A child with the table's hand follows it when that changes.
        number("hand", [1, Math.min(MOST_CARDS, view.choices.largest_hand)], (hand) => change("hand")(hand === view.choices.hand ? null : hand)),
        live("div", limitsCauses, ([on]) => [
          toggle(text("terms.limited"), on, (now) => change("limit")(now ? firstLimit() : null), text("terms.limited-hint")),
          on && number("limit", [LOWEST_LIMIT, MOST_CARDS], change("limit")),
        ]),
        pronunciation(name, saidAs, change("said_as")))),
    h(".choices", button(".go", () => close(), text("terms.done"))),
  ]);
}

export function renameChild(player) {
  return ask(text("terms.rename", { player }), (close) => {
    const form = entry(text("shelf.new-name"), text("shelf.rename"), (to) => post("players/rename", { name: player, to }).then(close));
    Object.assign(form.querySelector("input"), { value: player, autofocus: true });
    return [form, h("p.hint", text("terms.rename-hint"))];
  });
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
