import { h } from "./dom.js";
import { band, bandOf, causeName, percent } from "./words.js";

export const toneOf = (risk) => band(bandOf(risk)).tone;

export const meter = (level, tone = toneOf(level)) =>
  h("span.meter", { "data-tone": tone, "--level": level ?? 0, "aria-hidden": "true" });

export const causeMeters = (causes) =>
  Object.entries(causes).map(([cause, level]) =>
    h("li", null, h("span", null, causeName(cause)), meter(level), h("span", null, percent(level))),
  );
