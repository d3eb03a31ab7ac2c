// "This was wrong": shows what a report would hold, and saves it.
import { size } from "./data.js";
import { button, fill, h, sign } from "./dom.js";
import { get, request } from "./link.js";
import { ask, select, toggle } from "./pieces.js";
import { say, text } from "./words.js";

/** `at` is the time of the ruling; without it, the report is of the whole game. */
export const reportButton = (session, at) =>
  button(".small", () => report(session, at), sign("🚩"), text(at == null ? "wrong.game" : "wrong.button"));

export function report(session, at) {
  const wishes = { ...(at != null && { at }), note: "", whole_game: at == null, sound: false, people: false };
  const path = (what, asked = wishes) => `complaints/${encodeURIComponent(session)}/${what}?${new URLSearchParams(asked)}`;
  const [reported, shown] = [h(".stack"), h(".stack")];
  const save = button(".go", () => download(path("file")), sign("💾"), text("wrong.save"));
  let turns = 0;
  async function change(news) {
    Object.assign(wishes, news);
    const turn = ++turns;
    const preview = await get(path("preview"));
    if (turn !== turns) return;
    people.hidden = !preview.may_show_people;
    fill(reported, preview.disputed.map((line) => h("p.note.bad", line)));
    fill(shown, contents(preview, (clip) => `/api/${path(`clips/${clip}`)}`));
  }
  const option = (key) => toggle(text(`wrong.${key}`), wishes[key], (on) => change({ [key]: on }), text(`wrong.${key}-hint`));
  const people = option("people");
  people.hidden = true;
  const note = h("input", { maxlength: 500, dir: "auto", autocomplete: "off", oninput: showNote });
  const noted = h("p.noted", { "aria-live": "polite", hidden: true });
  let following = false;
  // The file holds the note that is shown, so it cannot be saved until the two agree.
  async function showNote() {
    if (following) return;
    following = true;
    save.disabled = true;
    try {
      while (wishes.note !== note.value) {
        const typed = note.value;
        const saved = await get(path("note", { note: typed }));
        fill(noted, say("wrong.said", { note: saved })).hidden = !saved;
        wishes.note = typed;
      }
    } finally {
      following = false;
      save.disabled = false;
    }
  }
  ask(text(at == null ? "wrong.game" : "wrong.button"), () => [
    reported,
    h("p.hint", text("wrong.hint")),
    h("label.field", text("wrong.note"), note),
    noted,
    h("div", at != null && option("whole_game"), option("sound"), people),
    h(".panel.stack", h("h3", text("wrong.holds")), shown),
    h(".row.always-in-view", save),
  ]);
  return change({});
}

/** Not by a link: Windows and macOS write a download's address onto the file, and this one holds the date and the names. */
async function download(path) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  h("a", { href, download: "cocotaki-report.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function contents({ aliases, log, files, clips }, addressOf) {
  const pictures = Object.entries(files).filter(([name]) => name.startsWith("clips/"));
  const line = (label, bytes) => bytes > 0 && h(".row.between", label, size(bytes));
  const video = clips.length > 0 && h("video.preview", { src: addressOf(clips[0]), controls: true, playsinline: true });
  const moment = (clip) => [clip, new Date(parseInt(clip)).toISOString().slice(14, 19)];
  return [
    h("p.hint", text("wrong.names")),
    h("p.row", aliases.map(([name, alias]) => h("span.chip", h("bdi", name), "=", h("bdi", alias)))),
    h("details", h("summary", text("wrong.log"), " · ", size(files["session.jsonl"])), h("ol", log.map((told) => h("li", told)))),
    line(text("wrong.deck"), files["deck.npz"]),
    line(text("wrong.voices"), files["voices.npz"]),
    line(say("wrong.clips", { count: pictures.length }), pictures.reduce((sum, [, bytes]) => sum + bytes, 0)),
    clips.length > 1 && select(text("data.clips"), clips.map(moment), clips[0], (clip) => (video.src = addressOf(clip))),
    video,
  ];
}
