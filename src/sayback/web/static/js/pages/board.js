import { watch } from "../api.js";
import { $, fill, h, icon, keepingFocus, redraw } from "../dom.js";
import { labelOf, valueOf } from "../fields.js";
import { jobBadges, jobControls } from "../jobs.js";
import { causeMeters, meter } from "../line.js";
import { concernsOf, factsOf, seenToButton, standingOf, titleOf } from "../standing.js";
import { band, bandOf, count, fieldState, percent, sentence } from "../words.js";

const PAGE = 20;
const MOST = 500;
const filters = $("#filters");
let limit = PAGE;
let rows = new Map();

const query = () => new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));

function fieldCell([name, field]) {
  const look = fieldState(field.state);
  const sign = h(
    "span",
    { "data-tone": look.tone, title: look.text, role: "img", "aria-label": look.text },
    icon(look.sign),
  );
  const value =
    field.value == null ? h("span.quiet", null, field.state === "missing" ? "–" : look.text) : valueOf(field);
  return h(
    "div",
    null,
    h("dt", null, labelOf({ name, ...field }), field.value != null && sign),
    h("dd", null, value),
  );
}

function whoCell(call) {
  const link = h("a", { href: `/calls/${call.id}`, "data-key": `open-${call.id}` }, titleOf(call));
  return [h("div.row", null, h("h3", null, link), standingOf(call)), h("p.quiet.small", null, factsOf(call))];
}

function whatCell(call) {
  const fields = Object.entries(call.fields).filter(([, field]) => field.required || field.value != null);
  const heard = fields.some(([, field]) => field.state !== "missing");
  return [
    heard ? h("dl", null, fields.map(fieldCell)) : h("p.quiet.small", null, "No details taken"),
    call.status === "live" &&
      call.locked &&
      h("p.locked.quiet.small", null, icon("lock"), sentence(call.locked)),
    call.actions.map(({ error }) => error && h("p.small.quiet", null, error)),
  ];
}

function lineCell({ status, line, risk: mean }) {
  const live = status === "live";
  const risk = live ? line?.risk : mean;
  if (risk == null) return h("p.quiet", null, "Line not scored");
  const look = band(live ? line.band : bandOf(risk));
  const figure = h("span.quiet", null, h("span.unseen", null, "risk "), percent(risk));
  const leading = live && Object.entries(line.causes).sort(([, a], [, b]) => b - a);
  return [
    h("p.row.spread", null, h("span", null, look.text), figure),
    meter(risk, look.tone),
    live && h("ul.causes", null, causeMeters(Object.fromEntries(leading.slice(0, 2)))),
  ];
}

const workCell = (call) => [
  call.actions.map((job) => [
    h("div.row", null, jobBadges(job)),
    h("div.row", null, jobControls(job, call.fields, refresh)),
  ]),
  concernsOf(call).length > 0 && seenToButton(call, refresh),
];

const emptyRow = () => h("li.call", null, h("div"), h("div"), h("div.small"), h("div.work"));

/** Each cell changes on its own, so that a moving meter never takes a button from under the pointer. */
function drawRow(row, call) {
  const [who, what, line, work] = row.children;
  const standing = [call.status, call.attention, call.urgent, call.actions];
  row.classList.toggle("urgent", call.urgent && Boolean(call.attention));
  redraw(who, standing, () => whoCell(call));
  redraw(what, [standing, call.fields, call.locked], () => whatCell(call));
  redraw(line, [call.status, call.line], () => lineCell(call));
  redraw(work, standing, () => workCell(call));
}

function showGroup(section, { calls, more }, drawn) {
  const list = $("ul", section);
  const items = calls.map((call) => {
    const item = drawn.get(call.id) ?? emptyRow();
    drawRow(item, call);
    rows.set(call.id, item);
    return item;
  });
  if (items.length !== list.children.length || items.some((item, index) => item !== list.children[index]))
    fill(list, items);
  section.hidden = !calls.length;
  $(".more", section).hidden = !more || limit >= MOST;
}

function show(groups) {
  const drawn = rows;
  rows = new Map();
  keepingFocus($("main"), () => {
    for (const [name, group] of Object.entries(groups)) showGroup($(`#${name}`), group, drawn);
  });
  const waiting = `${groups.attention.calls.length}${groups.attention.more ? "+" : ""}`;
  document.title = `${waiting === "0" ? "" : `(${waiting}) `}Board · Sayback`;
  redraw(
    $("#tally"),
    `Needing a person: ${waiting}. ${count(groups.live.calls.length, "other live call")}.`,
    String,
  );
  for (const link of document.querySelectorAll(".export")) link.search = query();
  $("#nothing").hidden = rows.size > 0;
  redraw($("#nothing"), query().size > 0, (filtered) =>
    filtered
      ? [h("h2", null, "No call matches"), h("p", null, "Try fewer characters, or a wider filter.")]
      : [
          h("h2", null, "No calls yet"),
          h("p", null, "Calls appear here as they happen, from every server and worker on this database."),
          h("a.button", { href: "/" }, icon("phone"), "Make a call"),
        ],
  );
}

for (const [name, value] of new URLSearchParams(location.search)) {
  const control = filters.elements.namedItem(name);
  if (control) control.value = value;
}
const refresh = watch(() => `/api/board?${new URLSearchParams([...query(), ["limit", limit]])}`, show, 1000);

let typing;
filters.onsubmit = (event) => event.preventDefault();
filters.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    limit = PAGE;
    history.replaceState(null, "", query().size ? `?${query()}` : location.pathname);
    refresh();
  }, 150);
};
for (const button of document.querySelectorAll(".more")) {
  button.onclick = () => {
    limit = Math.min(MOST, limit * 3);
    refresh();
  };
}
