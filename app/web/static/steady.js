// A double tap is one tap, even if the first has already put another button under the finger.

const DOUBLE_TAP = 700; // milliseconds

/** `action`, deaf to calls while it runs and just after it began. */
export function steady(action) {
  let deafUntil = 0;
  return async (...values) => {
    const began = performance.now();
    if (began < deafUntil) return;
    deafUntil = Infinity;
    try {
      await action(...values);
    } finally {
      deafUntil = began + DOUBLE_TAP;
    }
  };
}
