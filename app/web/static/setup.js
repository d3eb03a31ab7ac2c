// The set-up's five steps. Every choice is saved as it is made.
import { endGame } from "./corrections.js";
import { inPlay } from "./corrections.js";
import { button, h, sign } from "./dom.js";
import { start } from "./home.js";
import { attend, live, post, view, watch } from "./link.js";
import { cameraStep } from "./step-camera.js";
import { deckStep } from "./step-deck.js";
import { playersStep } from "./step-players.js";
import { rulesStep } from "./step-rules.js";
import { soundsStep } from "./step-sounds.js";
import { text } from "./words.js";

const STEPS = {
  camera: ["📷", cameraStep],
  players: ["🧒", playersStep],
  deck: ["🃏", deckStep],
  sounds: ["🎤", soundsStep],
  rules: ["📜", rulesStep],
};
const LESSONS = { seats: "players", cards: "deck", sounds: "sounds", practice: "rules" };
const NAMES = Object.keys(STEPS);
// A lesson belongs to the tab in which it began. Opening the set-up elsewhere must not end it.
let ownLesson = false;

export function setUpPage(wanted) {
  const step = NAMES.includes(wanted) ? wanted : NAMES[0];
  const elsewhere = ({ preparing }) => {
    const at = LESSONS[preparing?.lesson?.kind];
    return at && at !== step ? at : null;
  };
  // A lesson must not go on learning behind another step.
  if (ownLesson && elsewhere(view)) post("lesson/stop");
  if (view.game && !inPlay(view.game)) post("game/give-way");
  const tab = (name) =>
    h("a", { href: `#/set-up/${name}`, "aria-current": name === step ? "step" : null }, sign(STEPS[name][0]), text(`step.${name}`));
  const page = h(".set-up",
    h(".steps", NAMES.map(tab)),
    h("header", h("h1", text(`${step}.title`)), h("p.hint", text(`${step}.hint`))),
    live(".step", (v) => [Boolean(v.game), elsewhere(v)], ([playing, lessonAt]) => {
      if (lessonAt) return !ownLesson && lessonElsewhere(lessonAt);
      // Devices can be swapped in mid-game; the rest is for the next one.
      return playing && step !== "camera" ? inTheWay() : STEPS[step][1]();
    }),
    live(".onward", (v) => Boolean(v.game) || teaching(v), (busy) => !busy && onward(step)),
  );
  let running = Boolean(view.preparing?.lesson);
  watch(page, (v) => Boolean(v.preparing?.lesson), (now) => {
    ownLesson = now && (running ? ownLesson : !elsewhere(view));
    running = now;
  });
  attend(page, () => Boolean(elsewhere(view)));
  return page;
}

/** In a lesson, "Next" would be taken for the next card or call, and would break the lesson off. */
function teaching({ preparing }) {
  const lesson = preparing?.lesson;
  return Boolean(lesson) && lesson.waiting?.length !== 0;
}

const inTheWay = () =>
  h(".panel.stack.centred",
    h("h2", text("error.playing")),
    h(".choices",
      h("a.button.go", { href: "#/table" }, sign("🃏"), text("page.resume")),
      button("", endGame, sign("🏁"), text("table.end"))));

const lessonElsewhere = (step) =>
  h(".panel.stack.centred",
    h("h2", text("step.lesson-elsewhere")),
    h(".choices",
      h("a.button.go", { href: `#/set-up/${step}` }, text("step.to-lesson")),
      button("", () => post("lesson/stop"), text("page.stop"))));

function onward(step) {
  const after = NAMES[NAMES.indexOf(step) + 1];
  return after
    ? h("a.button.go.big", { href: `#/set-up/${after}` }, text("page.next"))
    : button(".go.big", () => start("start"), sign("▶"), text("rules.start"));
}
