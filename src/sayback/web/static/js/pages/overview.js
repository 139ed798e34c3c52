import { watch } from "../api.js";
import { $, h, redraw } from "../dom.js";
import { toneOf } from "../line.js";
import { percent } from "../words.js";

const whole = (number) => Math.round(number).toLocaleString();

const MEASURES = [
  {
    key: "calls",
    name: "Calls finished",
    format: whole,
    least: 4,
    about: ({ completed, calls }) => `${percent(completed / calls)} ran to their goodbye`,
  },
  {
    key: "handoffs",
    name: "Handed to a person",
    format: whole,
    least: 4,
    about: ({ handoffs, calls }) => `${percent(handoffs / calls)} of calls`,
  },
  {
    key: "repairs_per_field",
    name: "Repairs a field",
    format: (number) => number.toFixed(2),
    least: 0.5,
    about: () => "Extra questions for each value taken",
  },
  {
    key: "reply_ms",
    name: "Reply time",
    format: (ms) => `${whole(ms)} ms`,
    least: 500,
    about: () => "Mean of each call's median",
  },
  {
    key: "risk",
    name: "Line risk",
    format: percent,
    least: 0.5,
    tone: toneOf,
    about: () => "Mean chance of a misheard word",
  },
];

const shown = ({ key, format }, figures) => (figures[key] == null ? "–" : format(figures[key]));

/** A round number at or above the tallest bar. */
function ceiling(tallest) {
  const power = 10 ** Math.floor(Math.log10(tallest));
  return power * [1, 2, 4, 6, 8, 10].find((multiple) => multiple * power >= tallest);
}

function chart(measure, { total, periods }, label) {
  const { key, name, format, least, tone, about } = measure;
  const top = ceiling(Math.max(least, ...periods.map((period) => period[key] ?? 0)));
  const bars = periods.map((period) =>
    h("i", {
      "--level": (period[key] ?? 0) / top,
      "data-tone": tone?.(period[key]) ?? "accent",
      title: `${label(period)}: ${shown(measure, period)}`,
    }),
  );
  return h(
    "section.card.measure",
    null,
    h("h2", null, name),
    h("p.figure", null, shown(measure, total)),
    h("p.quiet.small", null, about(total)),
    h(
      "div.chart",
      { "aria-hidden": "true" },
      h(
        "div.scale",
        null,
        [top, top / 2, 0].map((level) => h("span", null, format(level))),
      ),
      h("div.plot", null, bars),
      h(
        "div.row.spread.span",
        null,
        [periods[0], periods.at(-1)].map((period) => h("span", null, label(period))),
      ),
    ),
  );
}

const table = (periods, label) =>
  h(
    "table",
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        ["From", ...MEASURES.map(({ name }) => name)].map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      null,
      periods.map((period) =>
        h(
          "tr",
          null,
          h("th", { scope: "row" }, label(period)),
          MEASURES.map((measure) => h("td", null, shown(measure, period))),
        ),
      ),
    ),
  );

function show(answer) {
  const { format } = new Intl.DateTimeFormat(
    undefined,
    answer.step_s > 3600 ? { month: "short", day: "numeric" } : { hour: "numeric" },
  );
  const label = ({ start }) => format(new Date(start));
  $("#nothing").hidden = answer.total.calls > 0;
  $("#figures").hidden = !answer.total.calls;
  redraw($("#measures"), answer, () => MEASURES.map((measure) => chart(measure, answer, label)));
  redraw($("#table"), answer, () => table(answer.periods, label));
}

const path = () =>
  `/api/overview?days=${$("#days").value}&utc_offset_minutes=${-new Date().getTimezoneOffset()}`;
$("#days").onchange = watch(path, show, 15000);
