// Nobody touches the screen during a good game. Browsers allow the lock on this computer's own pages, and over HTTPS.

const CHECK_EVERY = 5000; // milliseconds

/**
 * Keeps the screen on while `element` is on the page. A hidden tab loses the lock, so it is taken again.
 * `tell` learns whether it is held: iOS has none before 16.4, and a phone that is saving power may refuse it.
 */
export function stayAwake(element, tell = () => {}) {
  let taking = Promise.resolve();
  const take = () => {
    taking = taking.then((lock) =>
      lock?.released === false || document.hidden ? lock : navigator.wakeLock?.request("screen").catch(() => null));
    taking.then((lock) => tell(Boolean(lock)));
  };
  const timer = setInterval(() => {
    if (element.isConnected) return take();
    clearInterval(timer);
    document.removeEventListener("visibilitychange", take);
    taking.then((lock) => lock?.release());
  }, CHECK_EVERY);
  document.addEventListener("visibilitychange", take);
  take();
}
