// One child's page over the weeks.
import { renameChild, termsButton } from "./child-terms.js";
import { button, h, sign } from "./dom.js";
import { get, live, post, view } from "./link.js";
import { ask, badge, choices, iconButton } from "./pieces.js";
import { fromFigures, suggestion } from "./suggestions.js";
import { say, text, words } from "./words.js";

/** @typedef {import("./suggestions.js").Figures} Figures @typedef {import("./child-lists.js").Child} Child */

/** @param {string} id */
export function childPage(id) {
  const find = (/** @type {any} */ v) => v.settings.children.find((/** @type {Child} */ child) => child.id === id)?.name;
  return live(".stack.child", find, (/** @type {string | undefined} */ name) => [
    name ? [
      h("header",
        button(".bare", () => { chooseAnimal(id, name); }, { "aria-label": text("children.animal-of", { player: name }) }, badge(name, []), sign("🔄")),
        h("h1", h("bdi", name)),
        iconButton("✏️", text("terms.rename", { player: name }), () => { renameChild(name); }),
        termsButton(name, [])),
      fromFigures((all) => all.filter((each) => each.id === id).map(story)),
    ] : h("p.note", text("children.gone")),
    h(".row.between",
      h("a.button", { href: "#/children" }, sign("🧒"), text("children.all")),
      name !== undefined && button(".danger", async () => (await eraseChild({ id, name })) && location.replace("#/children"), sign("🗑️"), text("data.erase-one", { name }))),
  ]);
}

/** @param {Figures} figures */
function story(figures) {
  const figure = (/** @type {string} */ emoji, /** @type {"games" | "wins" | "run"} */ key) =>
    h("li.panel", sign(emoji), h("b", figures[key]), h("span", text(`children.${key}`, { count: figures[key] })));
  return [
    suggestion(figures),
    h("ul.figures", figure("🃏", "games"), figure("🏆", "wins"), figure("✨", "run")),
    h("section.panel.stack", h("h2", text("children.badges")), h("ul.medals", figures.badges.toSorted((one, other) => Number(isEarned(other)) - Number(isEarned(one))).map(medal))),
    figures.games > 0 && h(".halves", weeks(figures), mistakes(figures)),
    h("p.hint", text("children.honest")),
  ];
}

const isEarned = (/** @type {import("./suggestions.js").Badge} */ { has, needs }) => has >= needs;

/** @param {import("./suggestions.js").Badge} each */
function medal(each) {
  const { name, emoji, needs, has } = each;
  return h(isEarned(each) ? "li.earned" : "li", sign(emoji), h("span", text(`badge.${name}`)),
    h("small", isEarned(each) ? `✓ ${text("children.earned")}` : text("children.so-far", { has, needs })));
}

/** @param {Figures} figures */
function weeks({ latest }) {
  const tallest = Math.max(1, ...latest.map(({ run }) => run));
  const day = (/** @type {string} */ started) => new Date(started).toLocaleDateString(document.documentElement.lang, { day: "numeric", month: "short" });
  /** @param {import("./suggestions.js").Game} game */
  function bar({ name, started, won, run }) {
    const label = `${day(started)}: ${text("children.run-of", { count: run })}${won ? ` 🏆` : ""}`;
    return h("li", h("a", { href: `#/review/${encodeURIComponent(name)}`, title: label, "aria-label": label },
      won && sign("🏆"), h("small", run), h("i", { style: { "--height": run / tallest } })));
  }
  return h("section.panel.stack", h("h2", text("children.latest")), h("ol.runs", latest.map(bar)),
    h(".row.between.hint", [...new Set([latest[0], ...latest.slice(-1)].map(({ started }) => day(started)))].map((each) => h("span", each))));
}

/** @param {Figures} figures */
function mistakes({ mistakes: all }) {
  const fades = (/** @type {import("./suggestions.js").Slip} */ { trend }) => Number(trend?.fading ?? false);
  /** @param {import("./suggestions.js").Slip} slip */
  function row({ mistake, count, trend }) {
    const { earlier, lately } = trend ?? {};
    const compared = earlier && lately && earlier.made + lately.made > 0 &&
      text("children.compared", { before: earlier.made, cards_before: earlier.cards, now: lately.made, cards_now: lately.cards });
    return h("li",
      h(".row.between", text(`mistake.${mistake}`), trend?.fading ? h("span.chip.good", sign("🌤️"), text("children.fading")) : h("span.hint", text("children.times", { count }))),
      compared && h("small.hint", compared));
  }
  return h("section.panel.stack", h("h2", text("children.mistakes")),
    all.length === 0 && h("p.hint", text("children.no-mistakes")),
    h("ul.stack.slips", all.toSorted((one, other) => fades(other) - fades(one)).map(row)),
    all.length > 0 && !all.some(({ trend }) => trend) && h("p.hint", text("children.too-few")));
}

/** @param {string} id @param {string} player */
async function chooseAnimal(id, player) {
  const own = view.settings.children.find((/** @type {Child} */ child) => child.id === id)?.animal;
  /** @type {string[]} */
  const taken = await get(`children/${id}/taken-animals`);
  await ask(say("children.animal-of", { player }), (/** @type {() => void} */ close) => [
    h(".menagerie", Object.entries(words.animals).filter(([animal]) => !view.choices.animals.includes(animal)).map(([animal, emoji]) =>
      button("", () => post(`children/${id}`, { animal }).then(close),
        { "aria-pressed": animal === own, disabled: taken.includes(animal), "aria-label": text(`animal.${animal}`), title: text(`animal.${animal}`) }, emoji))),
    taken.length > 0 && h("p.hint", text("children.animal-hint")),
  ]);
}

/** Whether it was done. @param {{id: string, name: string}} child */
export async function eraseChild({ id, name }) {
  const isSure = await ask(say("children.ask-erase", { player: name }), (/** @type {(sure: boolean) => void} */ answer) => [
    h("p", text("children.erase-goes")),
    h("p", text("children.erase-stays", { somebody: text("children.somebody") })),
    choices([[true, ["🗑️ ", text("data.erase")]], [false, ["✋ ", text("page.no")]]], answer),
  ]);
  if (isSure) await post(`children/${id}/erase`);
  return Boolean(isSure);
}
