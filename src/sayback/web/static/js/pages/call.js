import { request, watch } from "../api.js";
import { ask } from "../dialog.js";
import { $, fill, h, icon, notify, redraw } from "../dom.js";
import { evidenceOf, fieldCard, fieldsIn, labelOf, valueOf } from "../fields.js";
import { jobBadges, jobControls } from "../jobs.js";
import { Recording } from "../record/recording.js";
import { isSound, STAGES, stagesInWords, stepLook, timeline } from "../record/timeline.js";
import { concernsOf, factsOf, seenToButton, standingOf, titleOf } from "../standing.js";
import { note, noteOn, turn } from "../transcript.js";
import { clock, plain, sentence, when } from "../words.js";

const path = `/api/calls/${location.pathname.split("/").pop()}`;
const events = [];
let loading;
let recording;

function showPlayhead(second) {
  $("#timeline").classList.toggle("playing", second != null);
  $("#timeline").style.setProperty("--now", second);
  $("#listen").lastChild.data = second == null ? "Play the call" : `Stop at ${clock(second)}`;
}

async function loadRecording() {
  recording = await Recording.load(path, showPlayhead).catch((error) =>
    notify("The recording would not load", error.message),
  );
  refresh();
}

const play = (start, end) => recording.play(start, end);

/** When a stretch was said and, where it was recorded, a button that plays it. */
function moment(said, what) {
  const { start, end, t } = said;
  const time = clock(end ? start : t);
  if (!recording || !isSound(said)) return h("time.quiet", null, time);
  const attributes = {
    "aria-label": `Play ${what} at ${time}`,
    "data-key": `${what}-${t}`,
    onclick: () => play(start, end),
  };
  return h("button.play", attributes, icon("play"), time);
}

function stepItem(step) {
  const look = stepLook(step);
  const rivals = step.step === "heard" ? step.alternatives.slice(0, step.value?.length > 12 ? 1 : 3) : [];
  const others = rivals.length > 0 && `or ${rivals.join(", ")}`;
  const weighed = step.step === "rejected" ? { ...step, confidence: null } : step;
  const evidence = step.step !== "read_back" && [evidenceOf(weighed), others].filter(Boolean).join(" · ");
  return h(
    "li",
    { "data-tone": look.tone },
    icon(look.sign),
    h(
      "div",
      null,
      h(
        "p.row",
        null,
        h("strong", null, look.text),
        step.step === "heard" && step.value != null && valueOf(step),
      ),
      step.words && h("q", null, step.words),
      step.step === "heard" && isSound(step) && recording?.waveform(step),
      evidence && h("p.quiet", null, evidence),
    ),
    moment(step, `${labelOf(step).toLowerCase()}, ${look.text.toLowerCase()}`),
  );
}

/** Once a call is over, the values that gave the most trouble come first. */
const attempts = ({ steps }) => steps.filter(({ step }) => step === "heard").length;

function fieldWithSteps(field, standing) {
  const shown = standing && standing.value !== field.value ? { ...field, ...standing, doubtful: [] } : field;
  return fieldCard(shown, field.steps.length > 0 && h("ol.steps.small", null, field.steps.map(stepItem)));
}

const CHANGES = {
  created: "Recorded",
  resent: "Sent again",
  done: "Marked done",
  requested: "Change asked for",
};

function changeItem({ at, kind, author, changed }, fields) {
  const values = Object.entries(changed).map(
    ([name, value]) => `${labelOf({ name, ...fields[name] })}: ${plain(value) || "none"}`,
  );
  const what =
    kind === "requested" && !values.length ? "Cancellation asked for" : (CHANGES[kind] ?? sentence(kind));
  const by = author === "caller" ? "from the call" : "by a dispatcher";
  return h(
    "li",
    null,
    h(
      "span",
      null,
      `${what} ${by}`,
      values.map((value) => h("p.quiet", null, value)),
    ),
    h("time.quiet", null, when(at)),
  );
}

const jobCard = (job, fields) =>
  h(
    "article.card.stack.job",
    null,
    h(
      "div.row.spread",
      null,
      h("h3", null, `${sentence(job.tool)} ${job.reference}`),
      h("div.row", null, jobBadges(job)),
    ),
    job.error && h("p.callout.small", { "data-tone": "warn" }, job.error),
    h(
      "ol.changes.small",
      null,
      job.changes.map((change) => changeItem(change, fields)),
    ),
    h("div.row", null, jobControls(job, fields, refresh)),
  );

const delayOf = (timing) =>
  h(
    "span",
    { title: stagesInWords(timing) },
    `after ${Math.round(timing.total_ms)} ms`,
    h("span.unseen", null, `: ${stagesInWords(timing)}`),
  );

function transcript() {
  let timing;
  const entries = events.map((event) => {
    if (event.type === "timing") timing = event;
    if (event.type === "caller") return turn(event, moment(event, "the caller"));
    if (event.type === "agent") {
      const delay = timing && delayOf(timing);
      timing = null;
      return turn(event, moment(event, "the agent"), delay);
    }
    const used =
      event.type === "tool" && !event.reference && ` (${plain(event.arguments)}): ${plain(event.result)}`;
    return noteOn(event) && note(event, used);
  });
  return entries.some(Boolean) ? entries : h("p.quiet", null, "Nothing has been said.");
}

async function remove() {
  const deleted = await ask({
    title: "Delete this call?",
    body: h("p.quiet", null, "Its transcript, recording and jobs go with it, for good."),
    accept: "Delete",
    decline: "Keep it",
    tone: "bad",
    work: () => request(path, { method: "DELETE" }),
  });
  if (deleted) location.assign("/board");
}

function playback({ recorded, live }) {
  const onclick = () => (recording.playing ? recording.stop() : recording.play());
  if (recording)
    return [
      "Click any stretch to hear it",
      h("button.small", { id: "listen", onclick }, icon("wave"), "Play the call"),
    ];
  if (recorded) return "Loading the recording…";
  if (live) return events[0]?.recorded && "It can be played once the call has ended";
  return h("span", null, "Not recorded. Serve with ", h("code", null, "--record"), " to hear each stretch.");
}

function show({ events: news, ...call }) {
  events.push(...news);
  if (call.recorded) loading ??= loadRecording();
  const playable = Boolean(recording);
  const live = call.status === "live";
  const fields = fieldsIn(events);
  document.title = `${titleOf(call)} · Sayback`;
  $("#title").textContent = call.actions.length ? `Job ${titleOf(call)}` : titleOf(call);
  $("#facts").textContent = factsOf(call);
  $("#record").hidden = false;
  $("#timeline").classList.toggle("playable", playable);
  redraw($("#standing"), [call.status, concernsOf(call)], () => [
    standingOf(call),
    concernsOf(call).length > 0 && seenToButton(call, refresh),
    !live && h("button.small", { onclick: remove }, "Delete"),
  ]);
  redraw($("#playback"), { recorded: call.recorded, live, playable }, playback);
  redraw($("#timeline"), [events.length, playable], () => timeline(events, fields, playable && play));
  redraw($("#jobs"), call.actions, (jobs) => jobs.map((job) => jobCard(job, call.fields)));
  redraw($("#fields"), [fields, playable, live, call.fields], () =>
    fields
      .filter(({ required, steps }) => required || steps.length)
      .sort((a, b) => (live ? 0 : attempts(b) - attempts(a)))
      .map((field) => fieldWithSteps(field, call.fields[field.name])),
  );
  redraw($("#transcript"), [events.filter(({ type }) => type !== "line").length, playable], transcript);
  $("#stages").hidden = !events.some(({ type }) => type === "timing");
}

fill(
  $("#stages"),
  Object.entries(STAGES).map(([stage, text]) => h("li", { "data-stage": stage }, text)),
);
const refresh = watch(() => `${path}?skip_events=${events.length}`, show, 1000);
