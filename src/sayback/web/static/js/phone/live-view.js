// What the caller's page shows of a call, drawn from its events alone.

import { $, callout, fill, h, icon, redraw } from "../dom.js";
import { evidenceOf, fieldCard, fieldsIn } from "../fields.js";
import { causeMeters } from "../line.js";
import { note, noteOn, turn } from "../transcript.js";
import { band, causeName, percent, plain, sentence } from "../words.js";

const STATES = {
  listening: ["Listening", "accent"],
  hearing: ["Hearing the caller", "good"],
  thinking: ["Thinking", "accent"],
  speaking: ["Speaking", "accent"],
};

const ADVICE = {
  good: "Clear values are checked once, in the summary.",
  warn: "Values are read back at once.",
  bad: "Values are read back at once.",
  unknown: "With no score, every value is read back.",
};

const SAMPLE = "A simulated caller, heard by the real pipeline. Nothing is sent.";

const idle = JSON.parse($("#desk").dataset.idle);
const UNSCORED = Object.fromEntries(idle.causes.map((cause) => [cause, null]));

export function showState(state) {
  const [text, tone] = STATES[state] ?? [sentence(state), "plain"];
  $("#state").textContent = text;
  Object.assign($("#voice").dataset, { state, tone });
}

function showLine({ risk, band: code, causes, cause }) {
  const look = code ? band(code) : { tone: "plain", sign: "wave", text: "Not scored yet" };
  const text = cause ? `${look.text}: ${causeName(cause).toLowerCase()}` : look.text;
  $("#risk").textContent = risk == null ? "" : percent(risk);
  redraw($("#line-status"), text, () =>
    callout({ ...look, text }, ADVICE[code] ?? "Risk is the chance that a word is misheard."),
  );
  fill($("#causes"), causeMeters(Object.keys(causes ?? {}).length ? causes : UNSCORED));
}

function gateCard(event, sample) {
  const name = sentence(event.name);
  const reference = event.reference && `Reference ${event.reference}. `;
  if (event.type === "cancel")
    return callout({ tone: "plain", sign: "cross", text: `${name} cancelled` }, reference);
  if (event.error)
    return callout({ tone: "bad", sign: "alert", text: `${name} failed` }, reference, event.error);
  if (event.locked)
    return callout({ tone: "warn", sign: "lock", text: `${name} is locked` }, sentence(event.locked));
  const outcome = sample ? "Nothing was sent." : plain(event.result);
  const [verb, detail] = {
    gate: ["is unlocked", "Every value was read back and agreed."],
    tool: ["is recorded", [reference, outcome]],
    amend: ["is amended", [reference, outcome]],
  }[event.type];
  return callout({ tone: "good", sign: "unlock", text: `${name} ${verb}` }, detail);
}

function fieldWithEvidence(field) {
  const heard = field.steps.findLast(({ step }) => step === "heard");
  const evidence = field.value != null && heard && evidenceOf({ ...heard, confidence: field.confidence });
  return fieldCard(field, evidence && h("p.quiet.small", null, evidence));
}

export class LiveView {
  #fields = [];
  #gates = new Map();
  #saying;
  #sample = false;

  constructor() {
    fill($("#transcript"));
    showLine({});
    this.#showDetails(idle.fields, idle.gates);
  }

  show(event) {
    const { type } = event;
    if (type === "start") this.#sample = event.sample;
    if (type === "start" && event.sample) $("#transcript").append(h("p.note", null, icon("play"), SAMPLE));
    if (type === "state") showState(event.state);
    if (type === "line") showLine(event);
    if (type === "field") this.#fields.push(event);
    if (type === "gate" || (["tool", "amend", "cancel"].includes(type) && this.#gates.has(event.name))) {
      this.#gates.set(event.name, event);
    }
    if (this.#fields.length || this.#gates.size) this.#showDetails(this.#fields, [...this.#gates.values()]);
    this.#transcribe(event);
  }

  #showDetails(fields, gates) {
    redraw($("#fields"), fields, () => fieldsIn(fields).map(fieldWithEvidence));
    redraw($("#gates"), gates, () =>
      gates.length
        ? gates.map((gate) => gateCard(gate, this.#sample))
        : callout(
            { tone: "plain", sign: "lock", text: "Nothing to confirm" },
            "Values appear here when an action needs them.",
          ),
    );
  }

  #transcribe(event) {
    const log = $("#transcript");
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
    // A line that is followed by one of these, and not by its `agent` event, was stopped before its first word.
    if (["saying", "caller", "end"].includes(event.type)) this.#saying?.remove();
    if (event.type === "saying") {
      log.append((this.#saying = turn(event)));
    } else if (event.type === "agent" && this.#saying?.isConnected) {
      // A screen reader has read this line once already.
      const said = turn(event);
      said.ariaLive = "off";
      this.#saying.replaceWith(said);
      this.#saying = null;
    } else if (event.type === "caller" || event.type === "agent") {
      log.append(turn(event));
    } else if (noteOn(event) && event.type !== "interruption") {
      log.append(note(event));
    }
    if (following) log.scrollTop = log.scrollHeight;
  }
}
