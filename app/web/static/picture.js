// The live picture, with the piles and seats that the referee goes by.
import { h } from "./dom.js";
import { live, view, watch } from "./link.js";
import { badge } from "./pieces.js";
import { say, text } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";
const FRAME_GAP = 90; // milliseconds
const KEY_STEP = 0.02;
const NUDGE = 6; // pixels

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const middle = (corners) => corners && [0, 1].map((axis) => corners.reduce((sum, at) => sum + at[axis], 0) / 4);
const pilesOf = ({ game, preparing }) => (game ?? preparing).piles;

/**
 * `pick` takes {places, seats, helpers, lit} from the view. With `moveSeat(key, player, bearing)` and
 * `movePile(name, place)`, the markers can be dragged, or moved with the arrow keys. `over` is laid over all of it.
 */
export function picture(pick, { moveSeat, movePile, over } = {}) {
  const canvas = h("canvas", { role: "img", "aria-label": text("page.picture"), width: 16, height: 9 });
  const outlines = document.createElementNS(SVG, "svg");
  outlines.setAttribute("viewBox", "0 0 1 1");
  outlines.setAttribute("preserveAspectRatio", "none");
  const blank = watch(h("p", { dir: "auto" }), (v) => Boolean(v.game) && v.streams.camera.state === "lost", (lost, element) => {
    element.textContent = text(lost ? "stream.camera-lost" : "page.no-picture");
  });
  const shape = () => canvas.width / canvas.height;
  const pileAt = (name) => (movePile && view.settings[name]) || middle(pilesOf(view)[name]);
  const centre = () => pileAt("discard") ?? [0.5, 0.5];

  function seatMarker(key, player, bearing, { places, lit }) {
    const label = key === "seats" ? h("bdi", player) : say("players.helper", { player });
    const marker = h(`.marker.who.${key}`, { title: player }, badge(player, places), label);
    marker.classList.toggle("lit", key === "seats" && player === lit);
    const moved = moveSeat && ((place) => moveSeat(key, player, bearingOf(place, centre(), shape())));
    return placed(marker, edgeAt(bearing, centre(), shape()), moved);
  }

  function markers({ seating, piles }) {
    const pileMarker = ([name, place]) =>
      placed(h(`.marker.pile.${name}`, text(`players.${name}`)), place, (to) => movePile(name, to));
    const seats = (key) => Object.entries(seating[key]).map((seat) => seatMarker(key, ...seat, seating));
    queueMicrotask(() => spread(marks));
    return [seating && ["seats", "helpers"].map(seats), Object.entries(piles).map(pileMarker)];
  }

  // Rounded, so that a marker is not made afresh under a finger whenever a pile is found a pixel away.
  const rounded = (place) => place.map((share) => Math.round(share * 50) / 50);
  const layout = (v) => ({
    seating: pick?.(v),
    piles: movePile ? { discard: rounded(centre()), draw: rounded(pileAt("draw") ?? [0.7, 0.5]) } : {},
    anchor: [rounded(centre()), shape()],
  });
  // A slow computer finds the piles seconds late, and new markers would end a drag that has begun by then.
  let [shown, held] = [null, false];
  const marks = live(".marks", (v) => (held ? shown : (shown = layout(v))), markers);
  marks.addEventListener("pointerdown", ({ target }) => (held = Boolean(target.closest(".movable"))));
  marks.addEventListener("lostpointercapture", () => (held = false));
  watch(outlines, pilesOf, (piles) => outlines.replaceChildren(...Object.entries(piles).flatMap(outline)));
  const element = h(".picture", canvas, outlines, marks, over, blank);
  new ResizeObserver(() => spread(marks)).observe(marks);
  setTimeout(() => follow(element, canvas, blank));
  return element;
}

/** Where seat labels would hide each other, only badges are shown, and those that still touch move inwards. */
export function spread(marks) {
  const seats = [...marks.querySelectorAll(".marker.who")];
  const touches = (marker, other) => {
    const [a, b] = [marker, other].map((each) => each.getBoundingClientRect());
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  };
  const hides = (marker, index) => seats.slice(0, index).some((other) => touches(marker, other));
  marks.classList.remove("crowded");
  for (const marker of seats) marker.style.margin = "";
  marks.classList.toggle("crowded", seats.some(hides));
  const box = marks.getBoundingClientRect();
  seats.forEach((marker, index) => {
    const { x, y, width, height } = marker.getBoundingClientRect();
    const [across, down] = [box.x + (box.width - width) / 2 - x, box.y + (box.height - height) / 2 - y];
    const length = Math.hypot(across, down);
    for (let moved = NUDGE; moved < length && hides(marker, index); moved += NUDGE) {
      marker.style.margin = `${(down * moved) / length}px 0 0 ${(across * moved) / length}px`;
    }
  });
}

/** Each frame is asked for when the last has come, so a slow phone skips frames and stays current. */
async function follow(element, canvas, blank) {
  while (element.isConnected) {
    const pause = new Promise((resolve) => setTimeout(resolve, FRAME_GAP));
    if (view.online && !document.hidden) {
      const frame = await fetchFrame().catch(() => null);
      blank.hidden = Boolean(frame);
      if (frame) {
        Object.assign(canvas, { width: frame.width, height: frame.height });
        element.style.setProperty("--shape", frame.width / frame.height);
        canvas.getContext("2d").drawImage(frame, 0, 0);
        frame.close();
      }
    }
    await pause;
  }
}

async function fetchFrame() {
  const response = await fetch("/api/picture");
  return response.status === 200 ? createImageBitmap(await response.blob()) : null;
}

function outline([name, corners]) {
  if (!corners) return [];
  const polygon = document.createElementNS(SVG, "polygon");
  polygon.setAttribute("points", corners.join(" "));
  polygon.classList.add(name);
  return [polygon];
}

/** Bearings are degrees clockwise from the top of the picture, as seen from the pile. */
export function edgeAt(bearing, [x, y], shape) {
  const turn = (bearing * Math.PI) / 180;
  const [across, down] = [Math.sin(turn) / shape, -Math.cos(turn)];
  const room = (from, step) => (Math.abs(step) < 1e-9 ? Infinity : ((step > 0 ? 0.98 : 0.02) - from) / step);
  const length = Math.min(room(x, across), room(y, down));
  return [x + across * length, y + down * length];
}

export const bearingOf = ([x, y], pile, shape) => (Math.atan2((x - pile[0]) * shape, pile[1] - y) * 180) / Math.PI;

export function placed(marker, place, moved) {
  function put(to) {
    place = to.map((share) => clamp(share, 0.02, 0.98));
    const [left, top] = place.map((share) => `${share * 100}%`);
    // Shifted by the same share of its own size, a marker never leaves the picture.
    Object.assign(marker.style, { left, top, transform: `translate(-${left}, -${top})` });
  }
  put(place);
  if (!moved) return marker;
  let dragged = false;
  marker.classList.add("movable");
  marker.tabIndex = 0;
  marker.onpointerdown = (event) => marker.setPointerCapture(event.pointerId);
  marker.onpointermove = (event) => {
    if (!marker.hasPointerCapture(event.pointerId)) return;
    const box = marker.parentElement.getBoundingClientRect();
    put([(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]);
    dragged = true;
  };
  marker.onpointerup = () => dragged && moved(place);
  marker.onkeydown = (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    put(place.map((share, axis) => share + way[axis] * KEY_STEP));
    moved(place);
  };
  return marker;
}
