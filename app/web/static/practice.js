// The practice round, which teaches the rules aloud and checks the devices.
import { button, h, sign } from "./dom.js";
import { begin, live, post, view } from "./link.js";
import { picture } from "./picture.js";
import { art, card, who } from "./pieces.js";
import { meter, noCamera, trouble } from "./step-camera.js";
import { namesOf } from "./step-players.js";
import { say, text } from "./words.js";

const CHECKS = { camera: "📷", seats: "🪑", microphone: "🎤", draw: "🃏" };
const SIGNS = { sound: "📣", silent: "🤫", last: "☝️" };

export const practiceOf = (v) => (v.preparing?.lesson?.kind === "practice" ? v.preparing.lesson : null);
const steer = (move) => () => post(`lesson/${move}`);

export const practiceOffer = () =>
  h(".panel.stack",
    h("h3", text("practice.title")),
    h("p.hint", text("practice.hint")),
    h(".row", button(".sun", () => begin("practice"), sign("🎓"), text("practice.start"))));

export function practiceRound() {
  const seats = (v) => ({ places: namesOf(v), seats: v.choices.seats, helpers: v.choices.helpers, lit: practiceOf(v)?.player });
  const asked = (v) => practiceOf(v) && { ...practiceOf(v), checks: null, troubles: null };
  return h(".halves.practice",
    h(".panel.stack.prompt", live(".stack.centred", asked, (lesson) => lesson && prompt(lesson)), meter(), trouble("microphone")),
    h(".stack",
      picture(seats),
      noCamera(),
      live("ul.checks", (v) => [practiceOf(v)?.checks, practiceOf(v)?.troubles], ([results, troubles]) =>
        results && Object.keys(CHECKS).map((name) => check(name, results[name], troubles.includes(name))))));
}

const prompt = (lesson) => [
  h(".row", lesson.player && who(lesson.player, namesOf(view)), wanted(lesson)),
  h("h2", { "aria-live": "polite" }, lesson.sentence),
  h("p.stars", { role: "progressbar", "aria-valuenow": lesson.done, "aria-valuemax": lesson.all },
    "★".repeat(lesson.done) + "☆".repeat(lesson.all - lesson.done)),
  h(".row",
    lesson.needs_card && button("", steer("none"), sign("🤷"), text("practice.none")),
    lesson.rule && button("", steer("skip"), text("page.skip")),
    button(lesson.finished ? ".go" : "", steer("stop"), text(lesson.finished ? "practice.close" : "page.stop"))),
];

function wanted({ rule, animal, colour, top, finished }) {
  if (animal) return colour ? card(`${colour} ${animal}`) : art(animal, ".star");
  if (rule === "match" || rule === "draw") return card(rule === "draw" ? "back" : top);
  return h("span.big-sign", sign(SIGNS[rule] ?? (finished ? "🏁" : "👀")));
}

const check = (name, [good, all], troubled) =>
  h(`li.note${troubled ? ".bad" : all ? ".good" : ""}`,
    sign(CHECKS[name]),
    h("span", text(`practice.check-${name}`)),
    h("b", all ? [say("practice.progress", { done: good, all }), troubled ? " ⚠️" : " ✓"] : text("practice.untried")));
