// One past game. It comes from the referee as HTML, since the exported file is the same page.
import { fill, h, sign, toast } from "./dom.js";
import { post, request } from "./link.js";
import "./moments.js";
import { confirm } from "./pieces.js";
import { busy } from "./taps.js";
import { text } from "./words.js";
import { report } from "./wrong.js";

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

  /** The same sheet comes up again, with the button that takes the change back. */
  async function change(how, said, moment) {
    const { at, event } = moment.dataset;
    const filtered = page.querySelector("#only-fines").checked;
    try {
      await post(`games/${name}/${how}`, { at: Number(at), event: event ? Number(event) : null });
    } finally {
      await load(); // after a refusal too, since another screen may have made the change already
      const filter = page.querySelector("#only-fines");
      if (filter) filter.checked = filtered;
      page.querySelector(`.moment[data-at="${at}"][data-event="${event}"] > button`)?.click();
    }
    toast(text(said));
  }

  // Back must not lead to the game that is gone.
  const remove = async () => (await deleteGame(name)) && location.replace("#/games");

  page.addEventListener("click", ({ target }) => {
    const [pressed, moment] = [target.closest("button"), target.closest(".moment")];
    if (pressed?.matches(".overrule")) busy(pressed, () => change("overrule", "review.overruled", moment));
    if (pressed?.matches(".restore")) busy(pressed, () => change("restore", "review.restored", moment));
    if (pressed?.matches(".delete")) busy(pressed, remove);
    if (target.closest(".report")) report(decodeURIComponent(name), moment ? Number(moment.dataset.at) : undefined);
  });
  load();
  return page;
}
