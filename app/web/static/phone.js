// The page of a phone that lies over the table.
import { button, fill, h, sign } from "./dom.js";
import { mounts } from "./mounting.js";
import { showTroubles } from "./page-device.js";
import { Station } from "./station.js";
import { stayAwake } from "./wake-lock.js";
import { loadWords, text } from "./words.js";

const main = document.querySelector("main");
const angle = () => screen.orientation?.angle ?? window.orientation ?? 0;

/** A phone that lies flat turns its screen at a nudge, and its picture with it. Every seat would then be another's. */
function turn() {
  localStorage.firstAngle ??= angle();
  return Math.round((angle() - localStorage.firstAngle + 720) / 90) % 4;
}

function begin() {
  const [state, notes] = [h("p.note.good", { role: "status", hidden: true }), h(".stack", { role: "alert" })];
  function show({ camera, microphone }, troubles) {
    const line = text(camera || microphone ? "phone.sending" : "phone.waiting");
    if (state.textContent !== line) state.textContent = line;
    state.hidden = troubles.length > 0;
    showTroubles(notes, troubles);
  }
  const station = new Station({ show, turn, alwaysOpen: true });
  const { video } = station.capture;
  video.setAttribute("aria-label", text("page.picture"));
  fill(main, state, notes, video, h("p.hint", text("phone.keep-open")));
  station.serve(true);
  stayAwake(video);
}

await loadWords();
fill(main,
  h("h1", text("phone.title")),
  h("p", text("phone.hint")),
  button(".go.big", begin, sign("📷"), text("phone.start")),
  mounts(["shelf", "tins"]),
  h("p.hint", sign("🔒"), " ", text("page.private")),
);
