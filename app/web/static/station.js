// Serves the referee as its camera, microphone and speaker. docs/phone.md describes the requests.
import { Capture, now } from "./capture.js";

// Seconds.
const IDLE_GAP = 0.25;
const GIVE_UP = 2.5; // on one request; sound is then sent again
const KEPT = 12; // of sound; the referee waits for less
const LARGEST_PARCEL = 1;
const BREAK = 0.25; // between two blocks' stamps
const [SOUND_BEHIND, FAR_BEHIND] = [0.6, 2]; // with this much unsent, frames go one at a time, and then not at all
const LATEST_SPEECH = 0.9; // the referee listens for its own voice only a little longer
const OFFLINE = 3;
const HELD_OPEN = 15 * 60; // without an answer; long enough for the referee's computer to restart
const LOW_BATTERY = 0.2;

const FRAMES_UNDER_WAY = 3; // browsers open six connections, and sound must always find one
const [LEAST_QUALITY, BEST_QUALITY] = [0.5, 0.85];

const seconds = ({ length, rate }) => length / rate;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

let battery = null; // Safari and Firefox do not tell
navigator.getBattery?.().then((found) => (battery = found), () => {});
const batteryIsLow = () => Boolean(battery) && !battery.charging && battery.level <= LOW_BATTERY;

async function ask(path, query, body, more = {}) {
  const url = `/api/station/${path}?${new URLSearchParams(query)}`;
  const limit = new AbortController(); // AbortSignal.timeout came only with iOS 16
  setTimeout(() => limit.abort(), GIVE_UP * 1000);
  const response = await fetch(url, { method: "POST", body, signal: limit.signal, ...more });
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return response;
}

/** One stay of the page in front. A hidden page cannot be relied on to capture, so it counts as a lost device. */
class Visit {
  orders = {};
  answeredAt = now();
  shutOut = false;
  #name = crypto.randomUUID();
  #ended = false;
  #offset = null; // from this browser's clock to the referee's
  #blocks = [];
  #captured = 0;
  #framesUnderWay = 0;
  #quality = BEST_QUALITY;
  #speech = {};
  #hurry = () => {};

  constructor(capture) {
    this.capture = capture;
  }

  async run(afterCall) {
    while (!this.#ended) {
      const answered = await this.#callIn().then(() => true, (error) => ((this.shutOut = error.status === 403), false));
      if (this.#ended) return;
      afterCall();
      if (answered && (this.#blocks.length || this.#speech.samples)) continue;
      await new Promise((resolve) => {
        this.#hurry = answered ? resolve : () => {};
        setTimeout(resolve, IDLE_GAP * 1000);
      });
    }
  }

  end() {
    this.#ended = true;
    ask("leave", { visit: this.#name }, null, { keepalive: true }).catch(() => {});
  }

  take(block) {
    if (this.orders.microphone && block.channels && this.capture.microphone.live) {
      this.#blocks.push({ ...block, first: this.#captured });
      this.#captured += block.length;
      this.#blocks = this.#blocks.filter(({ until }) => until > block.until - KEPT);
      this.#hurry();
    }
    if (this.orders.camera && now() - block.until < 2 * seconds(block)) this.#sendFrame();
  }

  async #sendFrame() {
    const behind = this.#blocks.length ? now() - this.#blocks[0].until : 0;
    const room = behind > FAR_BEHIND ? 0 : behind > SOUND_BEHIND ? 1 : FRAMES_UNDER_WAY;
    const slow = this.#framesUnderWay >= room;
    this.#quality = clamp(this.#quality + (slow ? -0.03 : 0.005), LEAST_QUALITY, BEST_QUALITY);
    const at = now() + this.#offset;
    const jpeg = !slow && this.capture.frame(this.#quality);
    if (!jpeg) return;
    this.#framesUnderWay++;
    await ask("frame", { visit: this.#name, at }, jpeg).then((response) => response.text()).catch(() => {});
    this.#framesUnderWay--;
  }

  async #callIn() {
    const { running, camera, microphone } = this.capture;
    const [parcel, speech, sent] = [this.#parcel(), { ...this.#speech }, now()];
    const query = { visit: this.#name, speaks: running, hears: (running && microphone.live) || parcel.length > 0 };
    Object.assign(query, { sees: running && camera.live, battery_low: batteryIsLow() }); // the sound's blocks trigger the frames
    if (speech.samples) query.has = speech.number;
    if (parcel.length) {
      const { first, rate, channels } = parcel[0];
      Object.assign(query, { first, rate, channels, until: parcel.at(-1).until + this.#offset });
    }
    this.orders = await (await ask("call", query, joined(parcel))).json();
    [this.answeredAt, this.shutOut] = [now(), false];
    this.#blocks = this.#blocks.filter((block) => !parcel.includes(block));
    // The referee read its clock between the request and the answer. Every quick exchange narrows that down.
    const [least, most] = [this.orders.now - this.answeredAt, this.orders.now - sent];
    this.#offset = clamp(this.#offset ?? (least + most) / 2, least, most);
    if (this.orders.hush) this.capture.hush();
    if (this.orders.play && this.answeredAt - sent < LATEST_SPEECH) this.capture.play(speech.samples);
    if (this.orders.fetch !== this.#speech.number) this.#fetchSpeech(this.orders.fetch);
  }

  /** The oldest blocks that follow on from each other, so that one stamp dates them all. */
  #parcel() {
    const [first] = this.#blocks;
    const follows = (block, index) =>
      block.channels === first.channels && index * seconds(block) < LARGEST_PARCEL &&
      Math.abs(block.until - first.until - index * seconds(block)) < BREAK;
    const end = this.#blocks.findIndex((block, index) => !follows(block, index));
    return this.#blocks.slice(0, end < 0 ? undefined : end);
  }

  async #fetchSpeech(number) {
    const speech = (this.#speech = { number });
    if (number === null) return;
    try {
      const response = await fetch(`/api/station/speech/${number}`);
      if (response.ok) speech.samples = new Int16Array(await response.arrayBuffer());
      this.#hurry();
    } catch {
      speech.number = null; // the next answer names it again
    }
  }
}

function joined(blocks) {
  const size = blocks[0]?.samples.length ?? 0;
  const samples = new Int16Array(size * blocks.length);
  blocks.forEach((block, index) => samples.set(block.samples, index * size));
  return samples;
}

export class Station {
  #visit = null;
  #wanted = false;

  /**
   * `show` gets the orders and the troubles whenever they may have changed. With `alwaysOpen`, the camera and the
   * microphone stay open while nothing is sent, and through a gap in the network, since an iPhone would otherwise ask for
   * them again where nobody can tap it.
   */
  constructor({ show, alwaysOpen = false, turn = () => 0 }) {
    Object.assign(this, { show, alwaysOpen, capture: new Capture((block) => this.#visit?.take(block), turn) });
    document.addEventListener("visibilitychange", () => this.serve(this.#wanted));
    addEventListener("pageshow", () => this.serve(this.#wanted));
    addEventListener("pagehide", () => this.#leave());
    addEventListener("click", () => this.capture.wake());
  }

  serve(wanted) {
    this.#wanted = wanted;
    if (!wanted || document.hidden) return this.#leave();
    this.#visit ??= this.#begin();
  }

  #begin() {
    const visit = new Visit(this.capture);
    visit.run(() => {
      const gap = now() - visit.answeredAt;
      if (visit.shutOut || gap > KEPT) visit.orders = {};
      const { camera = false, microphone = false, taken } = visit.orders;
      const open = this.alwaysOpen && !taken && !visit.shutOut && gap < HELD_OPEN;
      this.capture.keep({ camera: open || camera, microphone: open || microphone });
      const link = visit.shutOut ? "shut-out" : gap > OFFLINE ? "offline" : taken && "taken";
      this.show(visit.orders, link ? [link] : this.capture.troubles, batteryIsLow());
    });
    return visit;
  }

  #leave() {
    this.#visit?.end();
    this.#visit = null;
    this.capture.keep({ camera: false, microphone: false });
    this.show({}, []);
  }
}
