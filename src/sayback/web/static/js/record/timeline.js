// The whole call on one time axis. Everything is placed by --from and --to, in seconds.

import { h, icon } from "../dom.js";
import { labelOf } from "../fields.js";
import { toneOf } from "../line.js";
import { noteOn } from "../transcript.js";
import { causeName, clock, fieldState, percent } from "../words.js";

export const STAGES = {
  pause: "Waiting out the pause",
  recognise: "Recognising",
  think: "Thinking",
  voice: "Making speech",
};

/** A score describes the sound just before it. */
const SCORE_REACH_S = 1;

const span = (selector, from, to, attributes, ...children) =>
  h(selector, { "--from": from, "--to": to, ...attributes }, children);

const lane = (name, kind, marks) =>
  h(`div.lane.${kind}`, null, h("span.name", null, name), h("div.track", null, marks));

export const stagesInWords = ({ stages_ms }) =>
  Object.entries(stages_ms)
    .map(([stage, ms]) => `${STAGES[stage] ?? stage} ${Math.round(ms)} ms`)
    .join(", ");

/** Whether a turn or a step was spoken, rather than typed or keyed. */
export const isSound = ({ start, end, source }) => end > start && (source ?? "speech") === "speech";

function stretch(selector, said, play, attributes, content) {
  const [from, to] = said.end ? [said.start, said.end] : [said.t, said.t];
  const onclick = play && isSound(said) && (() => play(from, to));
  return span(selector, from, to, { ...attributes, onclick }, content);
}

function speech(said, play) {
  const tone = said.type === "caller" ? "accent" : "plain";
  return stretch(
    "span.said",
    said,
    play,
    { "data-tone": tone, title: said.text },
    h("span", null, said.text),
  );
}

function fieldLane(field, play) {
  const marks = field.steps.map((step) => {
    const { tone, sign, text } = stepLook(step);
    const title = step.words ? `${text}: ${step.words}` : text;
    return stretch("span.step", step, play, { "data-tone": tone, title }, icon(sign));
  });
  return lane(labelOf(field), "steps", marks);
}

const STEPS = {
  read_back: { text: "Read back", tone: "plain", sign: "repeat" },
  agreed: { text: "Agreed", tone: "good", sign: "check" },
  rejected: { text: "Rejected", tone: "bad", sign: "cross" },
  given_up: { text: "Given up", tone: "plain", sign: "minus" },
};

export function stepLook({ step, state }) {
  const doubted = state === "needs_confirmation" || state === "missing";
  if (step === "agreed" && doubted) return { text: "Agreed, still in doubt", tone: "warn", sign: "check" };
  return (
    STEPS[step] ?? (doubted ? { text: "Heard, in doubt", tone: "warn", sign: "question" } : fieldState(state))
  );
}

function scoreLanes(scores) {
  const bars = (levelOf) =>
    scores.map((score, index) => {
      const level = levelOf(score);
      const from = Math.max(score.t - SCORE_REACH_S, scores[index - 1]?.t ?? 0);
      return span("span.score", from, score.t, {
        "--level": level ?? 1,
        "data-tone": toneOf(level),
        title: percent(level),
      });
    });
  const names = [...new Set(scores.flatMap(({ causes }) => Object.keys(causes)))];
  const notable = names.filter((name) => scores.some(({ causes }) => causes[name] >= 0.3));
  return [
    scores.length > 0 &&
      lane(
        "Line risk",
        "risk",
        bars((score) => score.raw ?? score.risk),
      ),
    notable.map((name) =>
      lane(
        causeName(name),
        "cause",
        bars(({ causes }) => causes[name] ?? 0),
      ),
    ),
  ];
}

function delayLane(timings, roomy) {
  const longest = Math.max(1000, ...timings.map(({ total_ms }) => total_ms));
  const bars = timings.map((timing) =>
    span(
      "span.delay",
      timing.t,
      timing.t,
      {
        title: `${Math.round(timing.total_ms)} ms: ${stagesInWords(timing)}`,
        "data-ms": roomy && Math.round(timing.total_ms),
      },
      Object.keys(STAGES).map((stage) =>
        h("i", { "data-stage": stage, "--level": (timing.stages_ms[stage] ?? 0) / longest }),
      ),
    ),
  );
  return timings.length > 0 && lane("Reply delay", "delays", bars);
}

function axis(seconds) {
  const step = [1, 2, 5, 10, 15, 30].find((candidate) => seconds / candidate <= 10) ?? 30;
  const ticks = Array.from({ length: Math.ceil(seconds / step - 0.4) }, (_, index) => index * step);
  return lane(
    "",
    "axis",
    ticks.map((second) => span("span.tick", second, second, null, clock(second))),
  );
}

export function timeline(events, fields, play) {
  const of = (type) => events.filter((event) => event.type === type);
  const seconds = Math.max(5, events.at(-1)?.t ?? 0);
  const moments = events.filter(noteOn).map((event) => {
    const { tone, sign, text } = noteOn(event);
    return span(
      "span.moment",
      event.start ?? event.t,
      event.start ?? event.t,
      { "data-tone": tone, title: text },
      icon(sign),
    );
  });
  return h(
    "div.lanes",
    { "--seconds": seconds, "aria-hidden": "true" },
    axis(seconds),
    lane(
      "Agent",
      "speech",
      of("agent").map((said) => speech(said, play)),
    ),
    lane(
      "Caller",
      "speech",
      of("caller").map((said) => speech(said, play)),
    ),
    scoreLanes(of("line")),
    fields.filter(({ steps }) => steps.length).map((field) => fieldLane(field, play)),
    lane("Events", "moments", moments),
    delayLane(of("timing"), seconds < 100),
  );
}
