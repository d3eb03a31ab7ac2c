// The switch that lets a phone in as camera and microphone, and the way from there to its picture.
import { button, fill, h, sign } from "./dom.js";
import { get, live, post, save, view, watch } from "./link.js";
import { PHONE } from "./page-device.js";
import { ask, toggle } from "./pieces.js";
import { text } from "./words.js";

const USUAL = { camera: "0", microphone: "", speaker: "" };

/** A phone whose camera was refused is connected too, and no use. */
function present({ settings, stations }) {
  const { present, sees, hears } = stations[PHONE];
  return settings.camera === PHONE ? sees : settings.microphone === PHONE ? hears : present;
}

/** A game that needs the phone waits for it, with the code. False if people would rather not start. */
export async function phoneIsThere() {
  if (![view.settings.camera, view.settings.microphone].includes(PHONE) || present(view)) return true;
  return Boolean(await explain(await post("phone-camera", { on: true }), true));
}

export function useMyPhone() {
  const element = h(".stack");
  let urls = null;
  const show = () => fill(element,
    toggle(text("phone.use"), urls !== null, (on) => flip(on).finally(show), text(urls ? "phone.remembered" : "phone.use-hint")),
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

export const code = (url) =>
  h("figure.phone-code",
    h("img", { src: `/api/phones/code?url=${encodeURIComponent(url)}`, alt: text("page.scan") }),
    h("figcaption.hint", { dir: "ltr" }, url));

const warning = (browser) => h("li.panel", h("b", text(`phone.${browser}`)), h("p", text(`phone.${browser}-steps`)));

const arrived = (close, beforeGame) =>
  beforeGame ? button(".go.big", () => close(true), sign("▶"), text("page.play")) : button(".go", () => close(), text("page.done"));

function explain([url, ...others], beforeGame = false) {
  return ask(text(beforeGame ? "phone.missed" : "phone.use"), (close) => [
    beforeGame && h("p", text("phone.missed-hint")),
    h(".phone-way",
      h(".stack",
        url ? code(url) : h("p.note.bad", text("page.no-network")),
        arrival(),
        live(".row", present, (here) => here && arrived(close, beforeGame))),
      h("ol.stack",
        h("li", text("page.scan")),
        h("li", text("phone.warning"), h("ul.warnings", warning("safari"), warning("chrome"))),
        h("li", text("phone.then")))),
    stuck(others.map(code)),
    beforeGame && h(".row", h("a.button.small", { href: "#/set-up/camera", onclick: () => close() }, sign("📷"), text("phone.other-camera"))),
  ]);
}

export const stuck = (codes) =>
  h("details", h("summary", text("phone.stuck")), h(".stack", h("p", text("phone.stuck-hint")), h("p", text("phone.stuck-windows")), h(".row", codes)));
