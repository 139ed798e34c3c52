// How the codes in events are put to a person. Each has words and a sign, so colour is never the only signal.

const look = (text, tone, sign) => ({ text, tone, sign });

/** "tow_to" becomes "Tow to". */
export const sentence = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** A code that a table lacks still reads well, so that any agent's own reasons can be shown. */
const table = (looks, tone, sign) => (code) => looks[code] ?? look(sentence(code), tone, sign);

export const fieldState = table({
  missing: look("Waiting", "plain", "circle"),
  needs_confirmation: look("Checking", "warn", "question"),
  clean: look("Heard clearly", "accent", "wave"),
  confirmed: look("Confirmed", "good", "check"),
  unavailable: look("Unavailable", "plain", "minus"),
  corrected: look("Corrected", "accent", "pencil"),
});

export const jobStatus = table({
  open: look("Open", "accent", "circle"),
  held: look("Held", "warn", "lock"),
  assigned: look("Assigned", "accent", "person"),
  done: look("Done", "good", "check"),
  cancelled: look("Cancelled", "plain", "cross"),
});

export const delivery = table({
  pending: look("Sending", "plain", "clock"),
  failing: look("Retrying", "warn", "repeat"),
  failed: look("Gave up sending", "bad", "alert"),
  delivered: look("Delivered", "plain", "check"),
});

export const band = table({
  good: look("Good line", "good", "check"),
  warn: look("Rough line", "warn", "alert"),
  bad: look("Bad line", "bad", "alert"),
  unknown: look("Line unknown", "plain", "question"),
});

export const ending = table(
  {
    completed: look("Completed", "good", "check"),
    cancelled: look("Cancelled by the caller", "plain", "cross"),
    hung_up: look("Hung up", "plain", "minus"),
    idle: look("Caller went quiet", "plain", "minus"),
    too_long: look("Ran too long", "plain", "clock"),
    handoff: look("Handed over", "plain", "person"),
    transferred: look("Transferred", "plain", "person"),
    failed: look("Failed", "bad", "alert"),
    dropped: look("Cut off", "plain", "minus"),
  },
  "plain",
  "minus",
);

export const concern = table(
  {
    danger: look("Danger", "bad", "alert"),
    requested: look("Asked for a person", "warn", "person"),
    unclear: look("Could not be heard", "warn", "person"),
    duplicate: look("Possible duplicate", "warn", "person"),
    failure: look("Something failed", "warn", "alert"),
    dropped: look("Call dropped", "warn", "phone"),
    undelivered: look("Not delivered", "warn", "alert"),
    too_long: look("Ran too long", "warn", "clock"),
  },
  "warn",
  "alert",
);

const CAUSES = {
  interfering_speech: "Other voices",
  media_speech: "Radio or TV",
  packet_loss: "Dropouts",
  reverb: "Echo",
  codec: "Compression",
};

export const causeName = (cause) => CAUSES[cause] ?? sentence(cause);

export const bandOf = (risk) =>
  risk == null ? "unknown" : risk < 0.3 ? "good" : risk < 0.5 ? "warn" : "bad";

export const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);

export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export const dialled = (number) => number?.replace(/^\+1(\d{3})(\d{3})(\d{4})$/, "+1 $1 $2 $3");

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const plain = (value) =>
  value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);

const hour = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayAndHour = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function when(timestamp) {
  const date = new Date(timestamp);
  return (date.toDateString() === new Date().toDateString() ? hour : dayAndHour).format(date);
}
