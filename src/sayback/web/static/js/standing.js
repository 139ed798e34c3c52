// Where a call stands, in the same words on the board and in its record.

import { badge } from "./dom.js";
import { concernsOf } from "./jobs.js";
import { clock, concern, dialled, ending, sentence, when } from "./words.js";

const TRANSPORTS = { twilio: "Phone", livekit: "LiveKit" };

export function standingOf(call) {
  const concerns = concernsOf(call).map(concern);
  const live = call.status === "live";
  const asExpected = call.end_reason === "completed" && call.actions.length > 0;
  return [
    ...concerns.map((look, index) => badge(call.urgent && call.attention && !index ? { ...look, tone: "bad" } : look)),
    live && badge({ tone: "good", sign: "phone", text: "Live" }),
    !live && !concerns.length && !asExpected && badge({ ...ending(call.end_reason), tone: "plain" }),
    call.sample && badge({ tone: "accent", sign: "play", text: "Sample" }),
  ];
}

export const titleOf = (call) =>
  call.actions.map(({ reference }) => reference).join(", ") || dialled(call.caller_number) || `Call ${call.id.slice(0, 6)}`;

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
