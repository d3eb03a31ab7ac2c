// One past game. It comes from the referee as HTML, since the exported file is the same page.
import { button, fill, h, sign, toast } from "./dom.js";
import { post, request } from "./link.js";
import "./moments.js";
import { ask, card, confirm, legend } from "./pieces.js";
import { busy } from "./taps.js";
import { text } from "./words.js";
import { report } from "./wrong.js";

// Milliseconds after which people are told that a change is still being worked out.
const SLOW = 1000;
const SAVED_WITHIN = 60_000;

/** Tells whether people went through with it. */
export async function deleteGame(name) {
  if (!(await confirm(text("review.ask-delete")))) return false;
  await post(`games/${name}/delete`);
  return true;
}

export function reviewPage(name) {
  const page = h("div");

  async function load() {
    try {
      const html = await (await request(`games/${name}`)).text();
      fill(page, new DOMParser().parseFromString(html, "text/html").body.firstElementChild);
    } catch (refusal) {
      fill(page, h(".home",
        h("h2", text("review.missing")),
        h("p.hint", { dir: "auto" }, refusal.message),
        h("a.button.go", { href: "#/games" }, sign("📖"), text("review.title"))));
    }
  }

  const open = ({ at, event }) => page.querySelector(`.moment[data-at="${at}"][data-event="${event}"] > button`)?.click();

  /** The same sheet comes up again, with the button that takes the change back. Gives the referee's reply. */
  async function change(how, moment, word = {}) {
    const { at, event } = moment.dataset;
    const filtered = page.querySelector("#only-fines").checked;
    page.classList.add("changing");
    const slow = setTimeout(() => toast(text("review.working")), SLOW);
    try {
      return await post(`games/${name}/${how}`, { ...word, at: Number(at), event: event ? Number(event) : null });
    } finally {
      clearTimeout(slow);
      // People may have stepped on or closed the sheet while the game was judged.
      const shown = page.querySelector(".evidence:popover-open")?.closest(".moment");
      await load(); // after a refusal too, since another screen may have made the change already
      page.classList.remove("changing");
      const filter = page.querySelector("#only-fines");
      if (filter) filter.checked = filtered;
      if (shown) open(shown.dataset);
    }
  }

  const overrule = (how, said, moment) => change(how, moment).then(() => toast(text(said)));
  const settle = async (moment, word) => toast((await change("settle", moment, word)).said);

  async function nameCard(moment) {
    const { faces, symbols } = page.querySelector(".review").dataset;
    const face = await ask(text("ask.card"), (answer) => h(".which-card",
      moment.querySelector(".photo")?.cloneNode(),
      h(".cards", JSON.parse(faces).map((each) => button(".bare", () => answer(each), card(each)))),
      legend(JSON.parse(symbols))));
    if (!page.querySelector(".evidence:popover-open")) open(moment.dataset); // the dialog has closed its sheet
    if (face) await settle(moment, { kind: "card", card: face });
  }

  /** The film is fetched once, and the same bytes are shown and saved. */
  async function showBest() {
    const slow = setTimeout(() => toast(text("best.making")), SLOW);
    const reply = await request(`games/${name}/export/mp4`).finally(() => clearTimeout(slow));
    const href = URL.createObjectURL(await reply.blob());
    if (page.isConnected) {
      document.querySelector(".toast")?.remove();
      await ask(text("best.title"), () => [
        h("video.reel", { src: href, controls: true, autoplay: true, playsinline: true }),
        h(".choices", h("a.button.go", { href, download: `cocotaki-${decodeURIComponent(name)}.mp4` }, sign("💾"), text("best.save"))),
      ]);
    }
    setTimeout(() => URL.revokeObjectURL(href), SAVED_WITHIN);
  }

  // Back must not lead to the game that is gone.
  const remove = async () => (await deleteGame(name)) && location.replace("#/games");

  page.addEventListener("click", ({ target }) => {
    const [pressed, moment] = [target.closest("button"), target.closest(".moment")];
    if (pressed?.matches(".overrule")) busy(pressed, () => overrule("overrule", "review.overruled", moment));
    if (pressed?.matches(".restore")) busy(pressed, () => overrule("restore", "review.restored", moment));
    if (pressed?.matches(".name")) busy(pressed, () => nameCard(moment));
    if (pressed?.dataset.word) busy(pressed, () => settle(moment, JSON.parse(pressed.dataset.word)));
    if (pressed?.matches(".best")) busy(pressed, showBest);
    if (pressed?.matches(".delete")) busy(pressed, remove);
    if (target.closest(".report")) report(decodeURIComponent(name), moment ? Number(moment.dataset.at) : undefined);
  });
  load();
  return page;
}
