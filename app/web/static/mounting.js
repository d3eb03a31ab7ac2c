// Ways to hold a camera over the table, with what a kitchen has.
import { button, h, sign } from "./dom.js";
import { ask } from "./pieces.js";
import { text } from "./words.js";

export const mounts = (names) =>
  h(".mounts", names.map((name) =>
    h("figure.panel", h("img", { src: `/static/mounts/${name}.svg`, alt: "" }), h("figcaption", text(`mount.${name}`)))));

const show = () =>
  ask(text("mount.title"), () => [h("p", text("mount.hint")), mounts(["shelf", "tins", "broom"]), h("p.note", text("mount.safety"))]);

export const mounting = () => h(".row", button("", show, sign("🥫"), text("mount.title")));
