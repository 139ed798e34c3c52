// A dispatcher's controls for one job. Every change names the version that they were looking at.

import { request } from "./api.js";
import { ask } from "./dialog.js";
import { badge, h, icon, notify } from "./dom.js";
import { labelOf } from "./fields.js";
import { delivery, jobStatus, plain, sentence } from "./words.js";

const NEXT = { held: ["open", "Send anyway"], open: ["assigned", "Assign"], assigned: ["done", "Mark done"] };

const change = (job, body) =>
  request(`/api/actions/${job.id}`, { method: "PATCH", body: { version: job.version, ...body } });

/** Run a change, say why if it is refused, and redraw either way. */
export async function attempt(work, refresh) {
  notify();
  await work().catch((error) => notify("Nothing was changed", error.message));
  refresh();
}

export const jobBadges = (job) => [
  badge(jobStatus(job.status)),
  job.delivery && badge(delivery(job.delivery)),
];

function correct(job, fields) {
  let seen = job;
  const inputs = Object.entries(job.arguments).map(([name, value]) =>
    h("input", { name, value: plain(value), maxlength: 500, autocomplete: "off" }),
  );
  const edited = () => inputs.filter((input) => input.value !== input.defaultValue);
  const label = (name) => labelOf({ name, ...fields[name] });

  /** Take in the other person's values, keep this one's typing, and say what differs. */
  async function catchUp() {
    const latest = await (await request(`/api/actions/${job.id}`)).json();
    const theirs = inputs.filter((input) => input.defaultValue !== plain(latest.arguments[input.name]));
    const mine = edited();
    for (const input of theirs) {
      input.defaultValue = plain(latest.arguments[input.name]);
      if (!mine.includes(input)) input.value = input.defaultValue;
    }
    const news = theirs.map((input) => `${label(input.name)} is now “${input.defaultValue}”.`);
    if (latest.status !== seen.status) news.push(`It is now ${latest.status}.`);
    seen = latest;
    return `Someone else changed this job first. ${news.join(" ")} Save again to make your change on top.`;
  }

  return ask({
    title: `Correct job ${job.reference}`,
    body: inputs.map((input) =>
      h("label.stack", null, h("span.small.quiet", null, label(input.name)), input),
    ),
    accept: "Save",
    work: () =>
      change(seen, {
        arguments: Object.fromEntries(edited().map(({ name, value }) => [name, value.trim() || null])),
      }),
    explain: (error) => (error.status === 409 ? catchUp().catch(({ message }) => message) : error.message),
  });
}

const cancel = (job) =>
  ask({
    title: `Cancel job ${job.reference}?`,
    body: h("p.quiet", null, `${sentence(job.tool)} is called off, and the job cannot be opened again.`),
    accept: "Cancel the job",
    decline: "Keep it",
    tone: "bad",
    work: () => change(job, { status: "cancelled" }),
  });

export function jobControls(job, fields, refresh) {
  const active = job.status in NEXT;
  const [next, nextText] = NEXT[job.status] ?? [];
  const stuck = ["failing", "failed"].includes(job.delivery) || job.attention === "failure";
  const resend = () => attempt(() => request(`/api/actions/${job.id}/resend`, { method: "POST" }), refresh);
  const button = (key, text, onclick, sign) =>
    h(
      sign ? "button.small.round" : "button.small",
      {
        onclick,
        "data-key": `${key}-${job.id}`,
        "aria-label": `${text}: job ${job.reference}`,
        title: sign && text,
      },
      sign ? icon(sign) : text,
    );
  return [
    active && button("next", nextText, () => attempt(() => change(job, { status: next }), refresh)),
    (stuck || job.delivery) && button("resend", "Send again", resend, !stuck && "repeat"),
    job.status !== "cancelled" &&
      button("correct", "Correct", () => correct(job, fields).then(refresh), "pencil"),
    active && button("cancel", "Cancel", () => cancel(job).then(refresh), "cross"),
  ];
}
