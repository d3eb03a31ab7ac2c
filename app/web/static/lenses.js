// Asked for its back camera, a phone may give the ultra-wide lens, in which the cards are small and bent.
import { fill, h } from "./dom.js";
import { select } from "./pieces.js";
import { text } from "./words.js";

/**
 * The choice among a phone's cameras. It is remembered by name, since Safari gives new ids at every visit.
 * @param {{ video: HTMLVideoElement, camera: { stream: MediaStream | null, change: (id: string) => void } }} capture
 */
export function lensChoice({ video, camera }) {
  const element = h(".stack");
  let recalled = false;
  /** @param {MediaDeviceInfo} lens */
  const choose = ({ label, deviceId }) => {
    localStorage.setItem("lens", label);
    camera.change(deviceId);
  };
  // Browsers name their cameras only while one is open.
  video.addEventListener("loadedmetadata", async () => {
    const lenses = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    const named = (/** @type {string | null | undefined} */ name) => lenses.find(({ label }) => label === name);
    const [open, remembered] = [named(camera.stream?.getTracks()[0].label), named(localStorage.getItem("lens"))];
    if (remembered && remembered !== open && !recalled) choose(remembered);
    recalled = true;
    const options = lenses.map((lens) => [lens, lens.label]);
    fill(element, lenses.length > 1 && [select(text("phone.lens"), options, open, choose), h("p.hint", text("phone.lens-hint"))]);
  });
  return element;
}
