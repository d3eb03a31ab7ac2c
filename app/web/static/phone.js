// The page of a phone that lies over the table.
import { button, fill, h, sign } from "./dom.js";
import { lensChoice } from "./lenses.js";
import { mounts } from "./mounting.js";
import { showTroubles } from "./page-device.js";
import { Station } from "./station.js";
import { stayAwake } from "./wake-lock.js";
import { loadWords, text } from "./words.js";

const main = document.querySelector("main");
// The older of the two goes the same way round everywhere. The newer goes backwards on an iPad, and on iOS 16.4.
const angle = () => window.orientation ?? screen.orientation?.angle ?? 0;

/** A phone that lies flat turns its screen at a nudge, and its picture with it. Every seat would then be another's. */
function turn() {
  // An earlier release kept `firstAngle` by the newer count, and the family's seats go by the picture that it gave.
  const turnedBefore = (screen.orientation?.angle ?? angle()) - localStorage.firstAngle || 0;
  localStorage.upright ??= angle() - turnedBefore;
  return Math.round((angle() - localStorage.upright + 1080) / 90) % 4;
}

function begin() {
  const [state, notes] = [h("p.note.good", { role: "status", hidden: true }), h(".stack", { role: "alert" })];
  const [battery, maySleep] = ["phone.plug-in", "phone.may-sleep"].map((key) => h("p.note", { hidden: true }, text(key)));
  function show({ camera, microphone }, troubles, batteryIsLow) {
    battery.hidden = !batteryIsLow;
    const line = text(camera || microphone ? "phone.sending" : "phone.waiting");
    if (state.textContent !== line) state.textContent = line;
    state.hidden = troubles.length > 0;
    showTroubles(notes, troubles);
  }
  const station = new Station({ show, turn, alwaysOpen: true });
  const { video } = station.capture;
  video.setAttribute("aria-label", text("page.picture"));
  fill(main, state, notes, battery, maySleep, video, lensChoice(station.capture), h("p.hint", text("phone.keep-open")));
  station.serve(true);
  stayAwake(video, (held) => (maySleep.hidden = held));
}

await loadWords();
fill(main,
  h("h1", text("phone.title")),
  h("p", text("phone.hint")),
  button(".go.big", begin, sign("📷"), text("phone.start")),
  mounts(["shelf", "tins"]),
  h("p.hint", sign("🔒"), " ", text("page.private")),
);
