// Measures the player in each of the page's frames.
function faults({ contentWindow: { document, innerWidth, innerHeight } }) {
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  const controls = ["#play-toggle", "#reverse", "#restart", "#speed", "label", "#progress"];
  const fits = ({ left, top, right, bottom }) => Math.min(left, top, innerWidth - right, innerHeight - bottom) > -1;
  const facts = {
    "all is in the window": ["#picture", ...controls].map(box).every(fits),
    "the picture is clear of the controls": box("#picture").bottom <= box("#controls").top,
    "the picture has room": box("#picture").height > innerHeight / 3,
    "fingers can work the controls": controls.map(box).every(({ width, height }) => width >= 44 && height >= 44),
    "the scrubber follows the window": box("#progress").width > innerWidth / 2,
  };
  return Object.keys(facts).filter((fact) => !facts[fact]).map((fact) => `not at ${innerWidth}: ${fact}`);
}

addEventListener("load", () => {
  document.body.dataset.verdict = [...document.querySelectorAll("iframe")].flatMap(faults).join("; ") || "passed";
});
