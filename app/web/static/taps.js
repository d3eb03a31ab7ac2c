// A double tap is one tap. Every click passes the one filter below, which goes by two marks on a button:
// `aria-busy` while its action runs, and the class `at-once` if it changes a game with no question asked.

// Milliseconds. All `at-once` buttons share this rest, since each can take another's place under the finger.
const REST = 700;
// A mouse counts its own clicks. Fingers do not, on every phone: two touches this close together are a double tap.
const SAME_TOUCH = { milliseconds: 400, pixels: 40 };

let restsUntil = 0;
let touched;
let isSecondTap = false;
let pressed = null; // the label of the latest button that was let through

export const rest = () => void (restsUntil = performance.now() + REST);

export async function busy(control, action) {
  control.setAttribute("aria-busy", true);
  try {
    await action();
  } finally {
    control.removeAttribute("aria-busy");
  }
}

addEventListener("pointerdown", (down) => {
  const { timeStamp = -Infinity, clientX, clientY } = touched ?? {};
  const isNear = Math.hypot(down.clientX - clientX, down.clientY - clientY) < SAME_TOUCH.pixels;
  isSecondTap = down.pointerType === "touch" && isNear && down.timeStamp - timeStamp < SAME_TOUCH.milliseconds;
  touched = down;
}, true);
addEventListener("mousedown", ({ detail }) => void (isSecondTap ||= detail > 1), true);
addEventListener("keydown", () => void (isSecondTap = false), true);

addEventListener("click", (click) => {
  const control = click.target.closest?.("button, a");
  const label = control ? (control.ariaLabel ?? control.textContent) : null;
  const atOnce = control?.matches(".at-once");
  // A second tap counts on the same button, as on + or Next. It must not answer a dialog that the first opened.
  const strayed = click.isTrusted && isSecondTap && pressed !== null && label !== pressed;
  if (strayed || control?.hasAttribute("aria-busy") || (atOnce && performance.now() < restsUntil)) {
    click.preventDefault();
    click.stopPropagation();
    return;
  }
  if (click.isTrusted) pressed = label;
  if (atOnce) rest();
}, true);
