// A double tap is one tap, even if the first has already put another button under the finger.

const DOUBLE_TAP = 700; // milliseconds

/** `action`, deaf to calls while it runs, just after it began, and just after its `rest()`. */
export function steady(action) {
  let deafUntil = 0;
  async function steadied(...values) {
    const began = performance.now();
    if (began < deafUntil) return;
    deafUntil = Infinity;
    try {
      await action(...values);
    } finally {
      deafUntil = began + DOUBLE_TAP;
    }
  }
  steadied.rest = () => void (deafUntil = Math.max(deafUntil, performance.now() + DOUBLE_TAP));
  return steadied;
}

// A mouse counts its own clicks. Fingers do not, on every phone: two touches this close together are a double tap.
const SAME_TOUCH = { milliseconds: 400, pixels: 40 };
let touched;
let repeated = false;
let pressed = null;

function labelOf({ target }) {
  const control = target.closest?.("button, a");
  return control ? (control.ariaLabel ?? control.textContent) : null;
}

addEventListener("pointerdown", (down) => {
  const { timeStamp = -Infinity, clientX, clientY } = touched ?? {};
  const isNear = Math.hypot(down.clientX - clientX, down.clientY - clientY) < SAME_TOUCH.pixels;
  repeated = down.pointerType === "touch" && isNear && down.timeStamp - timeStamp < SAME_TOUCH.milliseconds;
  touched = down;
}, true);
addEventListener("mousedown", ({ detail }) => void (repeated ||= detail > 1), true);
addEventListener("keydown", () => void (repeated = false), true);

// The second tap counts only on the same button, as on + or Next. It must not answer a dialog that the first opened.
addEventListener("click", (click) => {
  if (!click.isTrusted) return;
  if (!repeated || pressed === null || labelOf(click) === pressed) return void (pressed = labelOf(click));
  click.preventDefault();
  click.stopPropagation();
}, true);
