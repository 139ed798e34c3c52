/** Plays chunks of 16-bit sound back to back, and tells when each has really been heard. */
export class Speaker {
  #context;
  #lead;
  #queued = new Set();
  #next = 0;

  /** `leadSeconds` is how long sound waits after a gap, so that a late chunk still joins on. */
  constructor(sampleRate, leadSeconds) {
    this.#context = new AudioContext({ sampleRate });
    this.#lead = leadSeconds;
  }

  play(samples, onPlayed) {
    if (!samples.length) return onPlayed?.();
    const { currentTime, sampleRate, destination } = this.#context;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.copyToChannel(
      Float32Array.from(samples, (sample) => sample / 32768),
      0,
    );
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(destination);
    source.onended = () =>
      setTimeout(
        () => this.#queued.delete(source) && onPlayed?.(),
        1000 * (this.#context.outputLatency ?? 0),
      );
    // Counted in whole samples: a start between two would click.
    if (this.#next <= currentTime * sampleRate)
      this.#next = Math.ceil((currentTime + this.#lead) * sampleRate);
    source.start(this.#next / sampleRate);
    this.#next += samples.length;
    this.#queued.add(source);
  }

  clear() {
    for (const source of this.#queued) source.stop();
    this.#queued.clear();
    this.#next = 0;
  }

  close() {
    this.clear();
    this.#context.close();
  }
}
