import { request } from "../api.js";
import { h } from "../dom.js";
import { toneOf } from "../line.js";

const RATE = 16000;
const CALLER = 0;
const MARGIN_S = 0.15;
const BAR_S = 0.05;
const MOST_BARS = 90;

/** A call's sound. It plays one stretch at a time: `onMove` gets the second being played, then null. */
export class Recording {
  #context;
  #source;

  static async load(callPath, onMove) {
    const flac = await (await request(`${callPath}/recording`, { patient: true })).arrayBuffer();
    return Object.assign(new Recording(), {
      sound: await new OfflineAudioContext(1, 1, RATE).decodeAudioData(flac),
      onMove,
    });
  }

  get playing() {
    return Boolean(this.#source);
  }

  play(start = 0, end = Infinity) {
    const context = (this.#context ??= new AudioContext());
    const from = Math.max(0, start - MARGIN_S);
    this.#source?.stop();
    const source = (this.#source = new AudioBufferSourceNode(context, { buffer: this.sound }));
    source
      .connect(
        new GainNode(context, {
          channelCount: 1,
          channelCountMode: "explicit",
          gain: this.sound.numberOfChannels,
        }),
      )
      .connect(context.destination);
    source.onended = () => this.#source === source && this.stop();
    source.start(0, from, Math.max(0, Math.min(end + MARGIN_S, this.sound.duration) - from));
    const origin = context.currentTime - from;
    const follow = () => {
      if (this.#source !== source) return;
      this.onMove(context.currentTime - origin);
      requestAnimationFrame(follow);
    };
    follow();
  }

  stop() {
    this.#source?.stop();
    this.#source = null;
    this.onMove(null);
  }

  /** The caller's sound over a stretch, coloured by the line's risk there. Noise and dropouts show in its shape. */
  waveform({ start, end, risk }) {
    const samples = this.sound.getChannelData(CALLER).subarray(start * RATE, end * RATE);
    const bars = Math.min(MOST_BARS, Math.ceil((end - start) / BAR_S));
    const width = Math.floor(samples.length / bars);
    const levels = Array.from({ length: bars }, (_, bar) =>
      Math.sqrt(
        samples.subarray(bar * width, (bar + 1) * width).reduce((sum, sample) => sum + sample ** 2, 0),
      ),
    );
    const loudest = Math.max(...levels) || 1;
    return h(
      "span.waveform",
      { "data-tone": toneOf(risk), "aria-hidden": "true", onclick: () => this.play(start, end) },
      levels.map((level) => h("i", { "--level": level / loudest })),
    );
  }
}
