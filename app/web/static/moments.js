// The sheets of a review: a clip plays only while its sheet is open, and keys step from one moment to the next.
// It imports nothing, since a saved page with clips carries it whole.
addEventListener("toggle", ({ target, newState }) => {
  const clip = target.matches(".evidence") && target.querySelector("video");
  if (!clip) return;
  // A phone may insist on a second tap, and then shows its play button.
  if (newState === "open") clip.play().catch(() => {});
  else clip.pause();
}, { capture: true });

addEventListener("keydown", (event) => {
  const sheet = document.querySelector(".evidence:popover-open");
  if (event.target.matches("video, input, textarea")) return;
  const [back, on] = document.dir === "rtl" ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  const pressed = ["Enter", " "].includes(event.key) && event.target.matches("label[for]") && event.target;
  const steps = sheet?.querySelectorAll({ [back]: ".previous", [on]: ".next" }[event.key] ?? ":not(*)") ?? [];
  const step = pressed || [...steps].find((each) => each.offsetParent); // the filter decides which of them shows
  if (!step) return;
  event.preventDefault();
  step.click();
});
