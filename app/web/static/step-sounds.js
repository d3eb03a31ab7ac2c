import { button, h, sign } from "./dom.js";
import { begin, live, post, save, view } from "./link.js";
import { art, who } from "./pieces.js";
import { hearing, level, trouble } from "./step-camera.js";
import { namesOf } from "./step-players.js";
import { text } from "./words.js";

const lessonOf = (v) => (v.preparing?.lesson?.kind === "sounds" ? v.preparing.lesson : null);
const steer = (move) => () => post(`lesson/${move}`);

export const soundsStep = () =>
  h(".panel.stack.prompt",
    live(".stack.centred", (v) => [lessonOf(v), v.settings.voices], ([lesson, voices]) => (lesson ? prompt(lesson) : invitation(voices))),
    live(".meter", hearing, (on) => on && [sign("🎤"), level()]),
    trouble("microphone"),
  );

const invitation = (voices) => [
  h(".row.choir", view.choices.animals.slice(0, 5).map((animal) => art(animal, ".star"))),
  voices && h("p.note.good", sign("🎉"), " ", text("sounds.finished")),
  button(".sun.big", () => begin("sounds"), sign("🎤"), text("sounds.start")),
  voices && button(".small", () => save({ voices: null }), text("sounds.forget")),
];

const prompt = ({ player, call, question, done, all, trouble: poor }) => [
  h(".row", who(player, namesOf(view)), art(call, ".star")),
  h("h1", { "data-call": call }, question),
  poor ? h("p.note", text(`sounds.${poor}`)) : h("p.hint", text("sounds.alone")),
  h("p.stars", { role: "progressbar", "aria-valuenow": done, "aria-valuemax": all }, "★".repeat(done) + "☆".repeat(all - done)),
  h(".row",
    button(poor && poor !== "too-long" ? ".sun" : "", steer("again"), { disabled: done === 0 }, sign("🔁"), text("sounds.again")),
    button("", steer("skip"), text("page.skip")),
    button("", steer("stop"), text("page.stop"))),
];
