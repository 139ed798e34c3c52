import { $, fill, h, icon, notify } from "../dom.js";
import { Connection } from "../phone/connection.js";
import { LiveView, showState } from "../phone/live-view.js";
import { explain, Microphone, microphones } from "../phone/microphone.js";
import { clock, percent } from "../words.js";

const ASKS_FOR_KEYS = /\bkeypad\b|\bpress \d/i;
const sliders = [...document.querySelectorAll("#line input")];
const liveRegions = document.querySelectorAll("[role=log], [role=status]");
const lineMessage = () => ({
  type: "line",
  levels: Object.fromEntries(sliders.map((slider) => [slider.name, slider.valueAsNumber])),
});

let view = new LiveView();
let connection;
let microphone;
let callId;
let timer;
let settling;
let wakeLock;

function showControls() {
  const speaking = connection && !connection.sample;
  fill($("#call"), connection ? [icon("stop"), speaking ? "Hang up" : "Stop"] : [icon("phone"), "Call"]);
  $("#call").dataset.tone = connection ? "bad" : "accent";
  $("#show-keypad").disabled = $("#locate").disabled = !speaking;
  for (const control of [$("#message"), $("#send"), ...sliders])
    control.disabled = Boolean(connection?.sample);
  $("#welcome").hidden = Boolean(connection || callId);
  $("#transcript").hidden = !$("#welcome").hidden;
  $("#after").hidden = Boolean(connection || !callId);
  $("#record").href = `/calls/${callId}`;
  if (!speaking) showKeypad(false);
  $("#transcript").scrollTop = $("#transcript").scrollHeight;
}

function showKeypad(open) {
  $("#keypad").hidden = !open;
  $("#show-keypad").ariaExpanded = open;
  $("#transcript").scrollTop = $("#transcript").scrollHeight;
}

function onMessage(message) {
  if (message.type === "error") return notify(message.message);
  if (message.type === "start") {
    const began = Date.now();
    callId = message.call;
    timer = setInterval(() => ($("#timer").textContent = `· ${clock((Date.now() - began) / 1000)}`), 250);
  }
  view.show(message);
  if (message.type === "saying" && ASKS_FOR_KEYS.test(message.text) && !connection.sample) showKeypad(true);
}

function onClose(lost) {
  clearInterval(timer);
  wakeLock?.then((lock) => lock?.release());
  microphone?.close();
  connection = microphone = null;
  $("#voice").style.removeProperty("--level");
  showState(callId ? "call ended" : "ready");
  showControls();
  if (!lost) return;
  notify(
    "Connection lost",
    "The call has ended, and what you had said is kept. Trying to reach the server…",
    "warn",
  );
  awaitServer();
}

async function awaitServer() {
  const back = await fetch("/healthz").then(
    ({ ok }) => ok,
    () => false,
  );
  if (connection) return;
  if (back) notify("The connection is back", "That call was cut off. Press Call to ring again.", "good");
  else setTimeout(awaitServer, 2000);
}

function onFrame(frame) {
  connection?.speak(frame);
  const peak = frame.reduce((most, sample) => Math.max(most, sample), 0);
  $("#voice").style.setProperty("--level", Math.sqrt(peak / 32768).toFixed(2));
}

/** Mode is "voice", "typed" or "sample". */
async function start(mode) {
  notify();
  callId = null;
  view = new LiveView();
  $("#timer").textContent = "";
  const opened = (connection = new Connection({ sample: mode === "sample", onMessage, onClose }));
  // A screen reader that spoke up by itself would talk over the agent, and into the microphone.
  for (const region of liveRegions) region.ariaLive = mode === "typed" ? "polite" : "off";
  wakeLock = navigator.wakeLock?.request().catch(() => null);
  showState("connecting…");
  showControls();
  if (mode === "voice") {
    const onLost = () => notify("The microphone went away", "Choose another below, or type.", "warn");
    microphone = new Microphone({ onFrame, onLost });
    if (!(await useMicrophone())) return opened.close();
  }
  if (mode !== "sample") opened.send(lineMessage());
  await opened.open().catch((error) => {
    notify("The call could not start", error.message);
    opened.close();
  });
}

async function useMicrophone() {
  try {
    await microphone.use($("#microphone").value);
    listMicrophones();
    return true;
  } catch (error) {
    notify(...explain(error));
    return false;
  }
}

async function listMicrophones() {
  const select = $("#microphone");
  const options = (await microphones()).map(({ deviceId, label }) =>
    h("option", { value: deviceId, selected: deviceId === select.value }, label),
  );
  fill(select, select.options[0], options);
}

function showSliders() {
  for (const slider of sliders) {
    const text = slider.valueAsNumber ? percent(slider.valueAsNumber) : "Off";
    slider.previousElementSibling.textContent = slider.ariaValueText = text;
  }
  $("#line [type=reset]").disabled = sliders.every((slider) => !slider.valueAsNumber);
  clearTimeout(settling);
  settling = setTimeout(() => connection?.sample || connection?.send(lineMessage()), 200);
}

$("#call").onclick = () => (connection ? connection.close() : start("voice"));
for (const button of document.querySelectorAll(".sample")) {
  button.onclick = () => {
    start("sample");
    $("#call").focus();
  };
}

$("#composer").onsubmit = (event) => {
  event.preventDefault();
  const text = $("#message").value.trim();
  if (!text) return;
  if (!connection) start("typed");
  connection.send({ type: "text", text });
  $("#message").value = "";
};
$("#message").oninput = () => connection?.send({ type: "typing" });

$("#show-keypad").onclick = () => showKeypad($("#keypad").hidden);
$("#keypad").onclick = ({ target }) => target.value && connection.send({ type: "key", key: target.value });
$("#keypad").onkeydown = $("#show-keypad").onkeydown = ({ key }) =>
  $(`#keypad [value="${CSS.escape(key)}"]`)?.click();

$("#locate").onclick = () =>
  navigator.geolocation.getCurrentPosition(
    ({ coords: { latitude, longitude } }) => connection?.send({ type: "position", latitude, longitude }),
    ({ code, PERMISSION_DENIED }) =>
      code === PERMISSION_DENIED
        ? notify(
            "Your position is blocked",
            "Allow location from the icon in the address bar, or say where you are.",
          )
        : notify("Your position was not found", "Try again in a moment, or say where you are."),
    { enableHighAccuracy: true, timeout: 15000 },
  );

$("#line").oninput = showSliders;
$("#line").onreset = () => setTimeout(showSliders);
$("#microphone").onchange = () => microphone && useMicrophone();
navigator.mediaDevices?.addEventListener("devicechange", listMicrophones);
listMicrophones();
showSliders();
