import { badge, h } from "./dom.js";
import { fieldState, percent, sentence } from "./words.js";

const NORTH_AMERICAN = /^\+1\d{10}$/;
const GROUP_STARTS = [2, 5, 8];

export const labelOf = (field) => sentence(field.label || field.name);

/** A value, with the characters in doubt marked for the eye and named for a screen reader. */
export function valueOf({ value, doubtful = [] }) {
  const characters = [...value];
  const grouped = NORTH_AMERICAN.test(value);
  const drawn = characters.map((character, index) => {
    const group = grouped && GROUP_STARTS.includes(index) ? ".group" : "";
    if (doubtful.includes(index))
      return h(`mark${group}`, { "data-tone": "warn", title: "In doubt" }, character);
    return group ? h(`span${group}`, null, character) : character;
  });
  const doubts = doubtful.map((index) => characters[index]).join(", ");
  return h(
    /^\+?[A-Z\d]+$/.test(value) ? "span.value.spelled" : "span.value",
    null,
    drawn,
    doubts && h("span.unseen", null, ` (in doubt: ${doubts})`),
  );
}

export function evidenceOf({ source, confidence, risk }) {
  if (source && source !== "speech") return SOURCES[source] ?? sentence(source);
  const sure = confidence > 0.99 ? "Over 99%" : percent(confidence);
  return [confidence != null && `${sure} sure`, risk != null && `line risk ${percent(risk)}`]
    .filter(Boolean)
    .join(" · ");
}

const SOURCES = { typed: "Typed", keypad: "Keyed in", caller_id: "From caller ID", position: "From GPS" };

export function fieldCard(field, ...more) {
  const look = fieldState(field.state);
  const optional = field.state === "missing" && !field.required;
  return h(
    "li.card.field",
    { "data-tone": look.tone, "data-state": field.state, "data-field": field.name },
    h(
      "div.row.spread",
      null,
      h("h3", null, labelOf(field)),
      badge(optional ? { ...look, text: "Optional" } : look),
    ),
    field.value != null && valueOf(field),
    more,
  );
}

/** Each field as it now stands, with the steps that led there, in the order that they were opened. */
export function fieldsIn(events) {
  const fields = new Map();
  for (const event of events.filter(({ type }) => type === "field")) {
    const steps = fields.get(event.name)?.steps ?? [];
    fields.set(event.name, { ...event, steps: event.step === "opened" ? steps : [...steps, event] });
  }
  return [...fields.values()];
}
