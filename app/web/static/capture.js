// This browser's camera, microphone and loudspeaker. Times are seconds on its own clock.

export const now = () => Date.now() / 1000; // the one clock that the audio thread has too

const SPEECH_RATE = 16000;
const LONGEST_SIDE = 1280; // pixels
const RETRY = 3; // seconds
const lens = (id) => (id ? { deviceId: { exact: id } } : { facingMode: { ideal: "environment" } });
const CONSTRAINTS = {
  camera: (id) => ({ video: { ...lens(id), width: { ideal: 1280 }, height: { ideal: 720 } } }),
  // Made for calls, these would take a moo for noise.
  microphone: () => ({ audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false } }),
};

/** A camera or a microphone that is opened again whenever it stops. */
class Input {
  stream = null;
  trouble = null;
  #wanted = false;
  #device = null; // the browser chooses
  #nextTry = 0;
  #liveAt = 0;

  constructor(kind, connect) {
    Object.assign(this, { kind, connect });
  }

  get live() {
    const track = this.stream?.getTracks()[0];
    return track?.readyState === "live" && !track.muted;
  }

  keep(wanted) {
    this.#wanted = wanted;
    if (this.live || !this.stream) this.#liveAt = now();
    // A telephone call can leave a track muted for good.
    if (this.stream && (!wanted || now() - this.#liveAt > RETRY)) this.#use(null);
    if (!wanted) this.trouble = null;
    if (wanted && !this.stream && now() >= this.#nextTry) this.#open();
  }

  /** A phone opens only one camera at a time, so this one goes first. */
  change(device) {
    this.#device = device;
    this.#use(null);
  }

  /** After a refusal, only people may ask again. */
  retry() {
    if (this.trouble) this.#nextTry = 0;
  }

  async #open() {
    this.#nextTry = Infinity;
    try {
      this.#use(await navigator.mediaDevices.getUserMedia(CONSTRAINTS[this.kind](this.#device)));
      [this.trouble, this.#nextTry] = [null, 0];
      if (!this.#wanted) this.#use(null);
    } catch (error) {
      this.#device = null; // some lenses are listed and cannot be opened
      const refused = error.name === "NotAllowedError";
      this.trouble = `${this.kind}-${refused ? "refused" : "missing"}`;
      this.#nextTry = refused ? Infinity : now() + RETRY;
    }
  }

  #use(stream) {
    this.stream?.getTracks().forEach((track) => track.stop());
    this.stream = stream;
    this.connect(stream);
  }
}

export class Capture {
  video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  camera = new Input("camera", (stream) => (this.video.srcObject = stream));
  microphone = new Input("microphone", (stream) => this.#listen(stream));
  #canvas = document.createElement("canvas");
  #audio = new AudioContext();
  #worklet;
  #source;
  /** @type {AudioBufferSourceNode | undefined} */
  #playing;

  /** `onBlock` is called 15 times a second, also without a microphone. `turn()` is in quarter turns, clockwise. */
  constructor(onBlock, turn) {
    this.turn = turn;
    this.#worklet = this.#audio.audioWorklet.addModule("/static/capture-worklet.js").then(() => {
      const node = new AudioWorkletNode(this.#audio, "capture");
      node.port.onmessage = ({ data }) => onBlock({ ...data, rate: this.#audio.sampleRate });
      node.connect(this.#audio.destination); // it gives only silence, but some browsers run nothing that leads nowhere
      return node;
    });
  }

  /** Browsers hold sound back until the page has been touched, and phones again after a call or a locked screen. */
  get running() {
    return this.#audio.state === "running";
  }

  get troubles() {
    return [this.camera.trouble, this.microphone.trouble, !this.running && "asleep"].filter(Boolean);
  }

  keep({ camera, microphone }) {
    this.camera.keep(camera);
    this.microphone.keep(microphone);
    if (!this.running) this.#audio.resume().catch(() => {});
    if (this.camera.stream && this.video.paused) this.video.play().catch(() => {});
  }

  /** To be called from a tap. */
  wake() {
    this.camera.retry();
    this.microphone.retry();
    this.#audio.resume().catch(() => {});
  }

  /** The present frame as a JPEG, or null. */
  frame(quality) {
    const { videoWidth, videoHeight, paused } = this.video;
    if (!this.camera.live || paused || !videoWidth) return null;
    const scale = Math.min(1, LONGEST_SIDE / Math.max(videoWidth, videoHeight));
    const [width, height] = [videoWidth, videoHeight].map((side) => Math.round(side * scale));
    const [canvas, turn] = [this.#canvas, this.turn()];
    const [wide, high] = turn % 2 ? [height, width] : [width, height];
    if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
    const pen = canvas.getContext("2d", { alpha: false });
    pen.setTransform(new DOMMatrix().translate(wide / 2, high / 2).rotate(90 * turn));
    pen.drawImage(this.video, -width / 2, -height / 2, width, height);
    // Not toBlob, which waits for an idle moment, and can take a second to find one.
    const text = atob(canvas.toDataURL("image/jpeg", quality).split(",")[1]);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  }

  play(samples) {
    if (!samples.length) return;
    const buffer = this.#audio.createBuffer(1, samples.length, SPEECH_RATE);
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    const source = new AudioBufferSourceNode(this.#audio, { buffer });
    source.connect(this.#audio.destination);
    source.start();
    this.#playing = source;
  }

  hush() {
    this.#playing?.stop();
    this.#playing = undefined;
  }

  async #listen(stream) {
    const worklet = await this.#worklet;
    this.#source?.disconnect();
    this.#source = stream && this.#audio.createMediaStreamSource(stream);
    this.#source?.connect(worklet);
  }
}
