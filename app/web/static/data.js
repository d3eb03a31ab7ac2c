// All that is stored of the children, and the buttons that erase it.
import { eraseChild } from "./child.js";
import { button, fill, h, sign } from "./dom.js";
import { get, live, post } from "./link.js";
import { byName, confirm, iconButton } from "./pieces.js";
import { throwAway } from "./shelf.js";
import { say, text } from "./words.js";

const SIGNS = { voices: "🎤", played: "🐮", clips: "🎬", games: "📖", players: "🧒", boxes: "🃏", films: "🎞️", faults: "🔧" };

export function size(bytes) {
  const [unit, factor] = bytes < 1e6 ? ["kB", 1e3] : bytes < 1e9 ? ["MB", 1e6] : ["GB", 1e9];
  const amount = Math.ceil((10 * bytes) / factor) / 10;
  return h("bdi", { dir: "ltr" }, `${amount.toLocaleString(document.documentElement.lang)}\u00a0${unit}`);
}

export function dataPage() {
  const page = h(".stack.data");
  async function load() {
    const { folder, parts } = await get("data");
    const total = Object.values(parts).reduce((sum, { bytes }) => sum + bytes, 0);
    fill(page,
      h("header", h("h1", text("data.title")), h("p.hint", text("data.hint"))),
      h("ul.parts", Object.entries(parts).map(([name, part]) => panel(name, part))),
      h(".row.between", say("data.total", { size: size(total) }), button(".danger", () => erase("everything"), sign("🗑️"), text("data.erase-all"))),
      h("p.hint", say("data.folder", { folder })));
  }
  async function erase(part) {
    if (!(await confirm(text(`data.ask-${part}`)))) return;
    await post(`data/${part}/erase`).finally(load);
  }
  function panel(name, { bytes, count, names, things = [] }) {
    const thing = (each) =>
      h("li", h("span", h("bdi", each.title)), h("span.hint", size(each.bytes)),
        iconButton("🗑️", text("data.erase-one", { name: each.title }), () => throwAway(name, each).then(load)));
    const child = (each) =>
      h("li.chip", h("bdi", each.name), iconButton("🗑️", text("data.erase-one", each), () => eraseChild(each).then(load)));
    const title = text(`data.${name}`);
    return h("li.panel.stack", { "data-part": name },
      h(".row.between", h("h2", sign(SIGNS[name]), " ", title, count != null && [" ", h("span.chip", count)]), size(bytes)),
      h("p.hint", text(`data.${name}-hint`)),
      name === "players" ? live("ul.row.listed", (v) => v.settings.children, (children) => byName(children).map(child)) : names?.length > 0 && h("p.row", names.map((player) => h("bdi.chip", player))),
      h("ul.stack.takes", things.map(thing)),
      h(".row",
        button(".small", () => erase(name), { disabled: !bytes, "aria-label": text("data.erase-one", { name: title }) }, sign("🗑️"), text("data.erase")),
        name === "games" && count > 0 && h("a.button.small", { href: "#/games" }, text("data.one-game"))));
  }
  load();
  return page;
}
