// Runs on the audio thread: turns the microphone, at whatever rate, into 16-bit frames at 16 kHz.

const RATE = 16000;
const FRAME = 512;
const PHASES = 32;
const STEP = sampleRate / RATE;
const TAPS = 2 * Math.ceil(16 * Math.max(STEP, 1));
const CUTOFF = 0.46 / Math.max(STEP, 1);

// A windowed-sinc low-pass filter for each fraction of a sample at which an output can fall.
const KERNELS = Array.from({ length: PHASES }, (_, phase) => {
  const kernel = Float32Array.from({ length: TAPS }, (_, tap) => {
    const x = Math.PI * (tap + 1 - TAPS / 2 - phase / PHASES);
    return (x ? Math.sin(2 * CUTOFF * x) / x : 2 * CUTOFF) * (1 + Math.cos((2 * x) / TAPS));
  });
  const gain = kernel.reduce((sum, weight) => sum + weight);
  return kernel.map((weight) => weight / gain);
});

class Capture extends AudioWorkletProcessor {
  input = new Float32Array(TAPS + 4096);
  held = 0;
  position = 0;
  frame = new Int16Array(FRAME);
  filled = 0;

  process([[samples = new Float32Array(128)]]) {
    this.input.set(samples, this.held);
    this.held += samples.length;
    for (; this.position + TAPS <= this.held; this.position += STEP) {
      const first = Math.floor(this.position);
      const kernel = KERNELS[Math.floor((this.position - first) * PHASES)];
      let sum = 0;
      for (let tap = 0; tap < TAPS; tap++) sum += kernel[tap] * this.input[first + tap];
      this.emit(sum);
    }
    const used = Math.floor(this.position);
    this.input.copyWithin(0, used, this.held);
    this.held -= used;
    this.position -= used;
    return true;
  }

  emit(sample) {
    this.frame[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
    if (this.filled < FRAME) return;
    this.port.postMessage(this.frame);
    this.filled = 0;
  }
}

registerProcessor("capture", Capture);
