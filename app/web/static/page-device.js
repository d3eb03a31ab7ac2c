// The pages on this computer serve as a device whenever the referee wants them to.
import { fill, h, sign } from "./dom.js";
import { view, watch } from "./link.js";
import { Station } from "./station.js";
import { text, words } from "./words.js";

export const [PAGE, PHONE] = ["browser:page", "browser:phone"];

/** What to check if this stream should come from a browser; otherwise nothing. */
export function browserAdvice(stream) {
  if (view.stations[PHONE][stream]) return text("phone.check-phone");
  return view.stations[PAGE][stream] ? text("phone.check-page") : "";
}

/** Shows each trouble in `element`. Any tap wakes the devices, so the buttons need no action of their own. */
export function showTroubles(element, troubles) {
  const shown = `${words.code} ${troubles}`;
  if (element.dataset.shown === shown) return;
  element.dataset.shown = shown;
  const note = (trouble) =>
    trouble === "asleep"
      ? h("button.sun", sign("👆"), text("phone.asleep"))
      : h("p.note.bad", text(`phone.${trouble}`), trouble.endsWith("refused") && [" ", h("button.small", text("phone.again"))]);
  fill(element, troubles.map(note));
}

function isWanted({ online, game, streams, stations }) {
  const { camera, microphone, speaker } = stations[PAGE];
  const mayBeSpokenTo = Boolean(game) || streams.camera.state !== "off"; // a game or the set-up
  return online && (camera || microphone || (speaker && mayBeSpokenTo));
}

export function pageAsDevice(notes) {
  if (!isSecureContext) return; // a phone that came in by --lan
  let station;
  // Another tab may be doing the job, and the pages say themselves when they are offline.
  const show = (_, troubles) => showTroubles(notes, troubles.filter((each) => !["taken", "offline", "shut-out"].includes(each)));
  watch(document.body, isWanted, (on) => {
    if (on) station ??= new Station({ show });
    station?.serve(on);
  });
}
