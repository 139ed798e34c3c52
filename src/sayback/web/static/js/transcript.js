import { h, icon } from "./dom.js";
import { evidenceOf } from "./fields.js";
import { toneOf } from "./line.js";
import { bandOf, causeName, concern, ending, percent, plain, sentence } from "./words.js";

const PURPOSES = { read_back: "Read-back", repair: "Repair", summary: "Summary" };
const OVERLAPS = {
  interrupted: "The caller interrupted",
  backchannel: "The caller murmured along",
  noise: "Noise, not the caller",
};

const withReference = (text, { reference }) => (reference ? `${text}, reference ${reference}` : text);

const NOTES = {
  tool: (event) =>
    event.error
      ? { tone: "bad", sign: "alert", text: `${sentence(event.name)} failed: ${event.error}` }
      : {
          tone: "good",
          sign: "bolt",
          text: withReference(`${sentence(event.name)} ${event.reference ? "recorded" : "ran"}`, event),
        },
  amend: (event) => ({
    tone: "accent",
    sign: "pencil",
    text: withReference(`${sentence(event.name)} amended`, event),
  }),
  cancel: (event) => ({
    tone: "plain",
    sign: "cross",
    text: withReference(`${sentence(event.name)} cancelled`, event),
  }),
  interruption: (event) => ({
    tone: "plain",
    sign: "overlap",
    text: OVERLAPS[event.verdict] ?? plain(event.verdict),
  }),
  intervention: (event) => ({
    tone: "warn",
    sign: "wave",
    text: `Line trouble: ${causeName(event.cause).toLowerCase()}`,
  }),
  handoff: (event) => ({
    ...concern(event.urgent ? "danger" : event.reason),
    text: `${concern(event.reason).text}: ${event.transferred ? "transferred to" : "flagged for"} a person`,
  }),
  end: (event) => ({
    ...ending(event.reason),
    text: `Call ended: ${ending(event.reason).text.toLowerCase()}`,
  }),
};

/** The look of an event that is not speech, or nothing for one that the transcript leaves out. */
export const noteOn = (event) => NOTES[event.type]?.(event);

export function note(event, ...more) {
  const { tone, sign, text } = noteOn(event);
  return h("div.note", { "data-tone": tone }, icon(sign), h("span", null, text, more));
}

export function turn(event, ...more) {
  const caller = event.type === "caller";
  const about = [
    PURPOSES[event.purpose] && h("span", { "data-tone": "accent" }, PURPOSES[event.purpose]),
    event.interrupted && h("span", null, "Cut short"),
    caller && event.source !== "speech" && h("span", null, evidenceOf(event)),
    event.risk != null &&
      bandOf(event.risk) !== "good" &&
      h("span", { "data-tone": toneOf(event.risk) }, `Line risk ${percent(event.risk)}`),
    ...more,
  ].filter(Boolean);
  return h(
    caller ? "div.turn.caller" : "div.turn.agent",
    null,
    h(
      "p.bubble",
      null,
      h("span.unseen", null, caller ? "Caller: " : "Agent: "),
      event.text,
      event.interrupted && "…",
    ),
    about.length > 0 && h("p.row.about", null, about),
  );
}
