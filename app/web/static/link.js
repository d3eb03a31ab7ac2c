// The link to the referee: its view of things comes in, and requests go out.
import { fill, h, toast } from "./dom.js";

/** @type {Record<string, any>} */
export const view = { online: true };
const watchers = new Set();
let socket;
let saving = Promise.resolve();

/** Resolves when the first view has come. */
export function connect() {
  return new Promise((resolve) => {
    socket = new WebSocket(`ws://${location.host}/api/view`);
    socket.onmessage = ({ data }) => resolve(update({ ...JSON.parse(data), online: true }));
    socket.onclose = () => {
      update({ online: false });
      if (!view.quit) setTimeout(() => resolve(connect()), 1500);
    };
  });
}

/** Stops the referee. This page then no longer tries to reach it. */
export async function quit(anyway) {
  await post(`quit?anyway=${anyway}`);
  update({ quit: true });
}

/** Keeps the camera and the microphone on for the set-up, while this page is in view and not `away`. */
export function attend(page, away = () => false) {
  function callIn() {
    if (!page.isConnected) return;
    if (!document.hidden && !away() && socket.readyState === WebSocket.OPEN) socket.send("set-up");
    setTimeout(callIn, 1000);
  }
  setTimeout(callIn);
}

function update(news) {
  Object.assign(view, news);
  for (const watcher of [...watchers]) {
    if (watcher.element.isConnected) watcher.check();
    else watchers.delete(watcher);
  }
}

/** For a `pick` that also goes by something which only this page knows. */
export const pickAgain = () => update({});

/** Calls `react` now and whenever what `pick` takes from the view changes, while `element` is on the page. */
export function watch(element, pick, react) {
  let shown = null;
  const check = () => {
    const picked = pick(view);
    const key = JSON.stringify(picked);
    if (key === shown) return;
    shown = key;
    react(picked, element);
  };
  watchers.add({ element, check });
  check();
  return element;
}

/** An element whose children `build` makes afresh at each change. The keyboard's focus keeps its place. */
export function live(selector, pick, build) {
  return watch(h(selector), pick, (picked, element) => {
    const controls = () => [...element.querySelectorAll("button, input, select, [tabindex]")];
    const focused = controls().indexOf(document.activeElement);
    fill(element, build(picked, element));
    controls()[focused]?.focus({ preventScroll: true });
  });
}

/** A request that the referee turned down. It ends the action that made it, and is shown as a message. */
class Refusal extends Error {}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  if (event.reason.message) toast(event.reason.message);
});

export async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Refusal(); // the page already says that it is offline
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Refusal(refusal.error ?? response.statusText);
}

export const get = async (path) => (await request(path)).json();

/** It waits for the choices that are still being saved, so that a game never starts without one of them. */
export async function post(path, body = {}) {
  await saving;
  return send(path, body);
}

async function send(path, body) {
  const headers = { "content-type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** A lesson asks at the top of the page, and on a phone its button is far below. */
export async function begin(lesson) {
  await post(`lessons/${lesson}`);
  scrollTo(0, 0);
}

/** Changes settings. `changes` may be a function of the settings as they are once earlier changes are through. */
export const save = (changes) => inTurn(() => saveNow(changes));

/** Changes settings by a route of its own. */
export const saveBy = (path, body) => inTurn(() => send(path, body));

function inTurn(change) {
  const saved = saving.then(change);
  saving = saved.catch(() => {});
  return saved.then();
}

/** When another screen has got in first, a function is asked again. */
async function saveNow(changes) {
  const { saved, ...news } = await (changes instanceof Function
    ? send(`settings?revision=${view.revision}`, changes(view.settings))
    : send("settings", changes));
  update(news);
  if (saved === false) await saveNow(changes);
}
