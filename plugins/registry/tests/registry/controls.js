// Works the controls of a two-second page of 20 frames, on a clock that only this script moves.
let now = 0, waiting = null;
window.requestAnimationFrame = (callback) => ((waiting = callback), 1);
window.cancelAnimationFrame = () => (waiting = null);
function wait(seconds) {
  for (const step of [0, seconds * 1000]) waiting?.((now += step));
}

const element = (id) => document.getElementById(id);
const picture = () => element("picture").toDataURL?.() ?? element("picture").innerHTML;
function set(id, value, event) {
  element(id).value = value;
  element(id).dispatchEvent(new Event(event));
}
function expect(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: ${actual}, not ${expected}`);
}
function expectState(what, time, button) {
  expect(what, element("time-readout").textContent, `${time} / 2.00s`);
  expect(what, element("play-toggle").textContent, button);
  expect(what, (element("progress").value * 2).toFixed(2), time);
}

function press(key, target = document.body, more = {}) {
  return target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true, ...more }));
}

// Called after the last frame has come, and before the player starts.
let loading;
function whileLoading() {
  const disabled = ["play-toggle", "reverse", "restart", "progress"].every((id) => element(id).disabled);
  loading = `${element("time-readout").textContent.slice(0, 7)} ${disabled}`;
  set("speed", "4", "change");
}

function work() {
  expect("while loading", loading, "Loading true");
  expect("the speed chosen while loading", trilane.speed, 4);
  set("speed", "1", "change");
  expect("title", document.title, "<" + "/script><b>");
  expect("markup from the title", document.querySelector("b"), null);
  const first = picture();

  wait(0.5);
  expectState("plays by itself", "0.50", "Pause");
  expect("moves", picture() === first, false);
  element("play-toggle").click(), wait(1);
  expectState("pause", "0.50", "Play");
  element("play-toggle").click(), wait(1.75);
  expectState("loop", "0.25", "Pause");
  element("reverse").click(), wait(0.5);
  expectState("reverse", "1.75", "Pause");
  element("restart").click();
  expect("restart", picture(), first);
  set("speed", "2", "change"), wait(0.25);
  expectState("speed", "0.50", "Pause");
  element("loop").click(), wait(5);
  expectState("stops at the end", "2.00", "Play");
  element("play-toggle").click(), wait(0.125);
  expectState("plays again from the end", "0.25", "Pause");
  set("progress", 0.75, "input"), wait(1);
  expectState("scrub", "1.50", "Play");

  trilane.play(), seek(0.3), wait(1);
  expectState("seek", "0.30", "Play");
  for (let frame = 0; frame < 20; frame++) expect("frame", (seek(frame * 0.1), trilane.frame), frame);
  expect("clamped above", (seek(8), trilane.time), 2);
  expect("clamped below", (seek(-1), picture()), first);
  expect("bad speed", ((trilane.speed = 0), trilane.speed), 1);

  press(" "), wait(0.25);
  expectState("space plays", "0.25", "Pause");
  press("ArrowRight"), wait(1);
  expectState("an arrow pauses on the next frame", "0.30", "Play");
  expect("the scrubber leaves the arrows to the player", press("ArrowLeft", element("progress")), false);
  expectState("a frame back", "0.20", "Play");
  press(" ", element("restart")), press("ArrowLeft", element("speed")), press("ArrowLeft", document.body, { altKey: true });
  expectState("keys that belong to others", "0.20", "Play");
  expect("no step past the end", (seek(2), press("ArrowRight"), trilane.frame), 19);
  expect("no step before the start", (seek(0), press("ArrowLeft"), trilane.frame), 0);
  return "passed";
}

addEventListener("load", () => {
  try {
    document.body.dataset.verdict = work();
  } catch (error) {
    document.body.dataset.verdict = error.message;
  }
});
