// A fine stays within reach while people may dispute it: they can see it again, or take it back.
import { correct } from "./corrections.js";
import { button, fill, h, sign } from "./dom.js";
import { key } from "./keys.js";
import { request, view, watch } from "./link.js";
import { ask, choices, iconButton, who } from "./pieces.js";
import { say, text } from "./words.js";
import { reportButton } from "./wrong.js";

export const fineRow = (fine) =>
  h("li", { title: text(`mistake.${fine.mistake}`) },
    who(fine.player, view.game.places),
    iconButton("🎬", text("table.show-me"), () => showMe(fine), key("S")),
    button(".small.sun.at-once", () => correct({ kind: "overrule", event: fine.event }), key("F"), text("table.no-fine")));

/** What the referee went by, for the grown-ups. */
export const fineReasons = ({ player, mistake, why }) =>
  h("li.note.bad", h("bdi", player), " · ", text(`mistake.${mistake}`), h("small", why));

/** The game pauses, so that neither the replayed calls nor the talk about them is judged. */
async function showMe({ event, at, player, mistake }) {
  const { session } = view.game;
  await correct({ kind: "pause", event });
  const screen = h(".replay", h("p.hint", text("table.fetching")));
  const title = [say("did.fine", { player }), " · ", text(`mistake.${mistake}`)];
  const verdicts = [[false, [sign("✋"), text("table.fine-stands")]], [true, [sign("↩️"), text("table.no-fine")]]];
  const answer = ask(title, (choose) => [screen, choices(verdicts, choose), h(".choices", reportButton(session, at))]);
  const clip = load(event, screen);
  // If play goes on from another screen, the replayed calls would be heard.
  let hasPaused = false;
  watch(screen, ({ game }) => game?.paused, (isPaused) => {
    if (hasPaused && !isPaused) screen.closest("dialog").close();
    hasPaused ||= isPaused;
  });
  try {
    if (await answer) await correct({ kind: "overrule", event });
  } finally {
    clip.then((url) => url && setTimeout(() => URL.revokeObjectURL(url), 60_000)); // the video may still be loading
    if (view.game?.session === session) await correct({ kind: "go", event });
  }
}

async function load(event, screen) {
  const response = await request(`game/replay/${event}`).catch(() => null);
  if (response?.status !== 200) return void fill(screen, h("p.hint", text("review.no-clip")));
  const src = URL.createObjectURL(await response.blob());
  if (screen.isConnected) fill(screen, h("video", { src, controls: true, autoplay: true, playsinline: true }));
  return src;
}
