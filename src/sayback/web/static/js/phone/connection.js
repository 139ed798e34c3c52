// One call over the /call socket. docs/api.md describes the messages.

import { request } from "../api.js";
import { Speaker } from "./speaker.js";

const AGENT_RATE = 24000;
const CALLER_RATE = 16000;
const SILENT_LIMIT_MS = 8000;
const BACKLOG_BYTES = 64000;
const NORMAL_CLOSE = 1000;

/** A link may bring a ticket, good for one call. */
let linkTicket = new URLSearchParams(location.search).get("ticket");

export class Connection {
  #socket;
  #waiting = [];
  #agent = new Speaker(AGENT_RATE, 0.03);
  #sampleCaller;
  #watchdog;
  #closed = false;

  /** `onClose` is told whether the connection was lost, rather than closed by either side. */
  constructor({ sample, onMessage, onClose }) {
    Object.assign(this, { sample, onMessage, onClose });
    if (sample) this.#sampleCaller = new Speaker(CALLER_RATE, 0.12);
  }

  async open() {
    const ticket = linkTicket ?? (await (await request("/api/tickets", { method: "POST" })).json()).ticket;
    linkTicket = null;
    if (this.#closed) return;
    const query = new URLSearchParams({ ticket, sample: this.sample });
    this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/call?${query}`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#waiting.splice(0).forEach((message) => this.send(message));
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code }) => this.close(code !== NORMAL_CLOSE);
    this.#expectMore();
  }

  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
    else this.#waiting.push(message);
  }

  /** Sound that cannot go now is dropped, as on a phone line: late speech would answer the wrong question. */
  speak(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN && this.#socket.bufferedAmount < BACKLOG_BYTES) {
      this.#socket.send(frame);
    }
  }

  close(lost = false) {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#watchdog);
    this.#socket?.close();
    this.#agent.close();
    this.#sampleCaller?.close();
    this.onClose(lost);
  }

  #expectMore() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.close(true), SILENT_LIMIT_MS);
  }

  #receive(data) {
    this.#expectMore();
    if (typeof data === "string") {
      const message = JSON.parse(data);
      if (message.type === "ping") return;
      return message.type === "clear" ? this.#agent.clear() : this.onMessage(message);
    }
    const mark = new DataView(data).getUint32(0, true);
    const samples = new Int16Array(data, 4);
    if (mark) this.#agent.play(samples, () => this.send({ type: "played", mark }));
    else this.#sampleCaller.play(samples);
  }
}
