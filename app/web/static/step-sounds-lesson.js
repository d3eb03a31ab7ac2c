// The warm-up: who is to make which call.
import { button, h, sign } from "./dom.js";
import { live, post, view } from "./link.js";
import { art, who } from "./pieces.js";
import { meter, trouble } from "./step-camera.js";
import { namesOf } from "./step-players.js";
import { text } from "./words.js";

export const lessonOf = (v) => (v.preparing?.lesson?.kind === "sounds" ? v.preparing.lesson : null);
const steer = (move) => () => post(`lesson/${move}`);

export const soundLesson = () =>
  h(".panel.stack.prompt",
    live(".stack.centred", lessonOf, (lesson) => lesson && prompt(lesson)),
    meter(),
    trouble("microphone"),
    h("p.hint", sign("🔒"), " ", text("sounds.stored")));

const prompt = ({ player, call, question, done, all, made, complaint, may_keep: mayKeep }) => [
  h(".row", namesOf(view).includes(player) && who(player, namesOf(view)), art(call, ".star")),
  h("h1", { "data-call": call }, question),
  complaint ? h("p.note", complaint) : h("p.hint", text("sounds.alone")),
  h("p.stars", { role: "progressbar", "aria-valuenow": done, "aria-valuemax": all },
    made.map((taken, place) => (taken ? "★" : place < done ? "·" : "☆")).join("")),
  h(".row",
    mayKeep && button("", steer("keep"), sign("👍"), text("sounds.keep")),
    button("", steer("again"), { disabled: done === 0 }, sign("🔁"), text("sounds.again")),
    button("", steer("skip"), text("page.skip")),
    button("", steer("stop"), text("page.stop"))),
];
