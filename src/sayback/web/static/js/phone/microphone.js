const OR_TYPE = "Or type a message to call without one.";
const NOT_FOUND = ["No microphone was found", `Plug one in and press Call again. ${OR_TYPE}`];
const FAULTS = {
  NotAllowedError: [
    "The microphone is blocked",
    `Allow it from the icon in the address bar and press Call again. ${OR_TYPE}`,
  ],
  NotFoundError: NOT_FOUND,
  OverconstrainedError: NOT_FOUND,
};

/** What went wrong with the microphone, and the remedy. */
export function explain(error) {
  if (!isSecureContext)
    return ["The microphone needs a secure page", `Open this page over https. ${OR_TYPE}`];
  return (
    FAULTS[error.name] ?? ["The microphone would not start", `Close whatever else is using it. ${OR_TYPE}`]
  );
}

export async function microphones() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  return devices.filter(
    ({ kind, label, deviceId }) => kind === "audioinput" && label && deviceId !== "default",
  );
}

export class Microphone {
  #context = new AudioContext();
  #capture;
  #source;

  constructor({ onFrame, onLost }) {
    this.onLost = onLost;
    this.#capture = this.#context.audioWorklet
      ?.addModule(new URL("capture-worklet.js", import.meta.url))
      .then(() => {
        const node = new AudioWorkletNode(this.#context, "capture", {
          numberOfOutputs: 0,
          channelCount: 1,
          channelCountMode: "explicit",
        });
        node.port.onmessage = ({ data }) => onFrame(data);
        return node;
      });
  }

  /** Start, or change to another device. Noise suppression would hide the line, and gain control who is nearest. */
  async use(deviceId) {
    const [capture, stream] = await Promise.all([
      this.#capture,
      navigator.mediaDevices.getUserMedia({
        audio: {
          deviceId: deviceId ? { exact: deviceId } : undefined,
          echoCancellation: true,
          noiseSuppression: false,
          autoGainControl: false,
        },
      }),
    ]);
    this.#release();
    this.#source = this.#context.createMediaStreamSource(stream);
    this.#source.connect(capture);
    stream.getAudioTracks()[0].onended = this.onLost;
    if (this.#context.state === "closed") this.#release();
  }

  close() {
    this.#release();
    this.#context.close();
  }

  #release() {
    this.#source?.disconnect();
    this.#source?.mediaStream.getTracks().forEach((track) => track.stop());
  }
}
