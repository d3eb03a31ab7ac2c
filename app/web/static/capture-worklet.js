// Runs on the audio thread. Its blocks are stamped here, and they also set the pace of the frames: unlike timers, this
// thread is not slowed when the browser saves power.

const BLOCKS_A_SECOND = 15;

registerProcessor("capture", class extends AudioWorkletProcessor {
  process([input]) {
    const channels = Math.min(2, input.length);
    if (channels !== this.channels) this.begin(channels);
    const length = input[0]?.length ?? 128;
    for (let at = 0; at < length; at++) {
      for (let channel = 0; channel < channels; channel++) {
        this.samples[this.length * channels + channel] = Math.max(-1, Math.min(1, input[channel][at])) * 32767;
      }
      if (++this.length < this.size) continue;
      this.port.postMessage({ until: Date.now() / 1000, length: this.length, channels, samples: this.samples }, [this.samples.buffer]);
      this.begin(channels);
    }
    return true;
  }

  begin(channels) {
    const size = Math.round(sampleRate / BLOCKS_A_SECOND);
    Object.assign(this, { channels, size, length: 0, samples: new Int16Array(size * channels) });
  }
});
