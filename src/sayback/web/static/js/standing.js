// Where a call stands, in the same words on the board and in its record.

import { request } from "./api.js";
import { badge, h, icon } from "./dom.js";
import { attempt } from "./jobs.js";
import { clock, concern, dialled, ending, sentence, when } from "./words.js";

const TRANSPORTS = { twilio: "Phone", livekit: "LiveKit" };

/** Why a call needs a person: its own reason and its jobs'. */
export const concernsOf = (call) => [
  ...new Set([call, ...call.actions].map(({ attention }) => attention).filter(Boolean)),
];

export const seenToButton = (call, refresh) =>
  h(
    "button.small",
    {
      "data-key": `resolve-${call.id}`,
      onclick: () => attempt(() => request(`/api/calls/${call.id}/resolve`, { method: "POST" }), refresh),
    },
    icon("check"),
    "Seen to",
  );

export function standingOf(call) {
  const concerns = concernsOf(call).map(concern);
  const live = call.status === "live";
  const asExpected = call.end_reason === "completed" && call.actions.length > 0;
  return [
    ...concerns.map((look, index) =>
      badge(call.urgent && call.attention && !index ? { ...look, tone: "bad" } : look),
    ),
    live && badge({ tone: "good", sign: "phone", text: "Live" }),
    !live && !concerns.length && !asExpected && badge({ ...ending(call.end_reason), tone: "plain" }),
    call.sample && badge({ tone: "accent", sign: "play", text: "Sample" }),
  ];
}

export const titleOf = (call) =>
  call.actions.map(({ reference }) => reference).join(", ") ||
  dialled(call.caller_number) ||
  `Call ${call.id.slice(0, 6)}`;

export const factsOf = (call) =>
  [
    when(call.started_at),
    call.ended_at && clock((new Date(call.ended_at) - new Date(call.started_at)) / 1000),
    sentence(call.agent),
    TRANSPORTS[call.transport] ?? sentence(call.transport),
    call.actions.length > 0 && dialled(call.caller_number),
  ]
    .filter(Boolean)
    .join(" · ");
