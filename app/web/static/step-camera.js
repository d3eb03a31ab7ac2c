import { button, fill, h, sign } from "./dom.js";
import { get, live, post, save, view, watch } from "./link.js";
import { mounting } from "./mounting.js";
import { browserAdvice, PAGE, PHONE } from "./page-device.js";
import { picture } from "./picture.js";
import { entry, select, toggle } from "./pieces.js";
import { useMyPhone } from "./use-my-phone.js";
import { voiceOffer } from "./voice.js";
import { text, words } from "./words.js";

const ADVICE = { good: "👍", dark: "🌙", glare: "☀️", blurred: "🌫️", far: "🔍", "no-card": "🃏" };

const level = () =>
  watch(h(".level", { role: "meter", "aria-label": text("camera.microphone") }, h("div")), (v) => v.level, (now, bar) => {
    bar.style.setProperty("--level", now);
    bar.setAttribute("aria-valuenow", now * 100);
  });

const hearing = (v) => !["off", "lost"].includes(v.streams.microphone.state);

export const meter = () => live(".meter", hearing, (on) => on && [sign("🎤"), level()]);

/** For the later steps, which would otherwise only say that they see no card. */
export const noCamera = () =>
  live(".stack", (v) => v.streams.camera.state === "lost", (lost) =>
    lost && h("a.note.bad", { href: "#/set-up/camera" }, sign("📷"), " ", text("camera.missing")));

/** Says so when a device is not simply working. */
export const trouble = (stream) =>
  live("div", (v) => v.streams[stream], ({ state, cause }) =>
    (["lost", "silent"].includes(state) || cause) &&
    h(".note", state !== "on" && text(`stream.${stream}-${state}`), cause && reason(stream, state, cause)));

/** Drivers speak only English, so other languages get advice, with the driver's words one tap away. */
function reason(stream, state, cause) {
  if (state === "lost" && browserAdvice(stream)) return h("small.cause", browserAdvice(stream));
  const exact = h("small.cause", { dir: "auto" }, cause);
  if (state !== "lost" || words.code === "en") return exact;
  return [h("small.cause", text(`camera.check-${stream}`)), h("details", h("summary", text("camera.cause")), exact)];
}

const browsers = () => [[PAGE, text("phone.this-browser")], [PHONE, text("phone.my-phone")]];

export const aiming = () => [
  picture(),
  live("div", (v) => v.streams.camera.state === "on" && v.preparing?.advice, (advice) =>
    advice && h(`p.note.advice${advice === "good" ? ".good" : ""}`, sign(ADVICE[advice]), " ", text(`advice.${advice}`))),
  trouble("camera"),
];

export function cameraStep() {
  const cameras = h("div");
  const microphones = h("div");
  async function listDevices() {
    const devices = await get("devices");
    fill(cameras, chooser("camera", [["0", text("camera.first")], ...browsers()], devices.cameras));
    fill(microphones, chooser("microphone", [["", text("camera.usual")], ...browsers(), [null, text("camera.deaf")]], devices.microphones));
  }
  listDevices();
  return h(".halves",
    h(".stack", aiming(), mounting()),
    h(".panel.stack",
      useMyPhone(),
      cameras,
      entry(text("camera.address"), text("camera.use"), (camera) => save({ camera })),
      live("div", (v) => [v.settings.mirrored, Boolean(v.game)], ([on, playing]) =>
        !playing && toggle(text("players.flip"), on, (mirrored) => save({ mirrored }))),
      microphones,
      live(".field", hearing, (on) => on && [h("span.hint", text("camera.level")), level()]),
      trouble("microphone"),
      chooser("speaker", [["", text("phone.usual-speaker")], ...browsers()], [], text("phone.speaker")),
      volume(),
      h(".row",
        button("", () => post("speaker/test"), sign("🔊"), text("camera.test")),
        button("", listDevices, sign("🔄"), text("camera.look-again")),
      ),
      trouble("speaker"),
      voiceOffer(),
    ),
  );
}

function volume() {
  const onchange = () => save({ volume: slider.valueAsNumber }).then(() => view.game || post("speaker/test"));
  const slider = h("input", { type: "range", min: 10, max: 100, step: 10, value: view.settings.volume, onchange });
  return h("label.volume", text("terms.volume"), slider);
}

const chooser = (key, fixed, names, label = text(`camera.${key}`)) =>
  live("div", (v) => v.settings[key], (chosen) => {
    const options = [...fixed, ...names.map((name) => [name, name])];
    if (!options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
    return select(label, options, chosen, (value) => save({ [key]: value }));
  });
