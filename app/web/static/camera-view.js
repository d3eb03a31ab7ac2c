// The camera's picture on the table page. It is a grown-up's thing, so it shows only when it is needed or asked for.
import { h, sign } from "./dom.js";
import { live, save } from "./link.js";
import { metCards } from "./new-cards.js";
import { picture } from "./picture.js";
import { seatQuestion, seats } from "./seating.js";
import { text } from "./words.js";

const WANTED = "camera on the table page";

export const isCameraWanted = () => Boolean(localStorage.getItem(WANTED));

/** Each screen has its own choice. */
export function toggleCamera() {
  localStorage.setItem(WANTED, isCameraWanted() ? "" : "yes");
  document.querySelector(".table .view")?.replaceWith(cameraView());
}

/** A simulated table can be seen nowhere else. @param {any} game */
export const needsCamera = ({ simulated, opened, hold, met, seats_found: seatsFound, troubles }) =>
  Boolean(simulated || !opened || hold === "camera" || met || seatsFound || troubles.includes("no-pile") || troubles.includes("no-draw-pile"));

export function cameraView() {
  const seating = (/** @type {any} */ { game }) => game && { places: game.places, seats: game.seats, helpers: game.helpers, lit: !game.stopped && game.next };
  const found = (/** @type {any} */ { game }) => game?.seats_found && [game.seats_found, game.seats];
  return live(".view", (/** @type {any} */ { game }) => game && (isCameraWanted() || needsCamera(game)), (/** @type {boolean} */ shown) =>
    shown && [
      h(".frame", picture(seating, /** @type {any} */ ({ over: drawPileQuestion() }))),
      h(".learning", live("div", found, (/** @type {any} */ seated) => seated && seatQuestion(seated[0])), metCards()),
    ]);
}

/** While the draw pile is missing, the whole picture is a button for pointing at it. */
function drawPileQuestion() {
  /** @param {MouseEvent} click */
  function point({ currentTarget, clientX, clientY, detail }) {
    if (!detail) return seats(); // a key points nowhere, and there the pile's marker follows the arrow keys
    const box = /** @type {Element} */ (currentTarget).getBoundingClientRect();
    return save({ discard: null, draw: [(clientX - box.left) / box.width, (clientY - box.top) / box.height] });
  }
  const isMissing = (/** @type {any} */ { game }) => Boolean(game?.troubles.includes("no-draw-pile") && !game.simulated);
  return live(".pointing", isMissing, (/** @type {boolean} */ missing) =>
    missing && h("button", { type: "button", onclick: point }, h("span", { dir: "auto" }, sign("👆"), " ", text("table.tap-draw-pile"))));
}
