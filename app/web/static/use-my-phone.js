// The switch that lets a phone in as camera and microphone, and the way from there to its picture.
import { button, fill, h, sign } from "./dom.js";
import { get, live, post, save, view, watch } from "./link.js";
import { PHONE } from "./page-device.js";
import { ask, toggle } from "./pieces.js";
import { text } from "./words.js";

const USUAL = { camera: "0", microphone: "", speaker: "" };
const present = (v) => v.stations[PHONE].present;

export function useMyPhone() {
  const element = h(".stack");
  let urls = null;
  const show = () => fill(element,
    toggle(text("phone.use"), urls !== null, (on) => flip(on).finally(show), text("phone.use-hint")),
    urls && h(".row", button("", () => explain(urls), sign("📱"), text("phone.show-code")), arrival()));
  async function flip(on) {
    urls = await post("phone-camera", { on });
    await save(on ? withPhone : withoutPhone);
    if (on) explain(urls);
  }
  // Every flip is followed by a save, so the settings' revision also tells of a flip on another screen.
  watch(element, (v) => v.revision, async () => {
    const found = view.online ? await get("phone-camera") : urls;
    if (JSON.stringify(found) === JSON.stringify(urls)) return;
    urls = found;
    show();
  });
  return show();
}

/** A family that has chosen the phone before keeps the rest of its choices, as does one that plays without sound. */
const withPhone = ({ camera, microphone }) =>
  camera === PHONE ? {} : { camera: PHONE, microphone: microphone === null ? null : PHONE };

const withoutPhone = (settings) => Object.fromEntries(Object.entries(USUAL).filter(([key]) => settings[key] === PHONE));

const arrival = () =>
  live("span", present, (here) => h(`span.chip${here ? ".good" : ""}`, { role: "status" }, text(here ? "phone.here" : "phone.not-here")));

const code = (url) =>
  h("figure.phone-code",
    h("img", { src: `/api/phones/code?url=${encodeURIComponent(url)}`, alt: text("page.scan") }),
    h("figcaption.hint", { dir: "ltr" }, url));

const warning = (browser) => h("li.panel", h("b", text(`phone.${browser}`)), h("p", text(`phone.${browser}-steps`)));

function explain([url, ...others]) {
  ask(text("phone.use"), (close) => [
    h(".phone-way",
      h(".stack", url ? code(url) : h("p.note.bad", text("page.no-network")), arrival()),
      h("ol.stack",
        h("li", text("page.scan")),
        h("li", text("phone.warning"), h("ul.warnings", warning("safari"), warning("chrome"))),
        h("li", text("phone.then")))),
    h("details", h("summary", text("phone.stuck")), h("p", text("phone.stuck-hint")), h(".row", others.map(code))),
    live(".row", present, (here) => here && button(".go", close, text("page.done"))),
  ]);
}
