// Plays the page's frames, and returns the controls for outside use. The picture depends on the
// time alone, so any clock can drive it through seek().
function startPlayer(paint) {
  const element = (id) => document.getElementById(id);
  const frames = document.querySelectorAll('script[type="text/plain"]');
  const fps = Number(document.body.dataset.fps);
  const duration = frames.length / fps;
  let time = 0, speed = 1, reversed = false, shown = -1;
  let nextTick = null; // null while paused

  function show() {
    // The small term keeps seek(k / fps) on frame k despite rounding.
    const frame = Math.min(frames.length - 1, Math.floor(time * fps + 1e-6));
    if (frame !== shown) paint(element("picture"), frames[frame].textContent);
    shown = frame;
    element("play-toggle").textContent = player.paused ? "Play" : "Pause";
    element("reverse").setAttribute("aria-pressed", reversed);
    element("progress").value = time / duration;
    element("time-readout").textContent = `${time.toFixed(2)} / ${duration.toFixed(2)}s`;
  }

  function moveTo(seconds) {
    time = Math.min(Math.max(Number(seconds) || 0, 0), duration);
    show();
  }

  function tick(now, before) {
    nextTick = requestAnimationFrame((later) => tick(later, now));
    const reached = time + ((now - before) / 1000) * (reversed ? -speed : speed);
    if (reached >= 0 && reached <= duration) moveTo(reached);
    else if (player.loop) moveTo(reached - Math.floor(reached / duration) * duration);
    else player.seek(reached);
  }

  const player = {
    duration,
    get time() { return time; },
    get frame() { return shown; },
    get paused() { return nextTick === null; },
    get loop() { return element("loop").checked; },
    set loop(on) { element("loop").checked = on; },
    get speed() { return speed; },
    set speed(factor) { element("speed").value = speed = factor > 0 ? Number(factor) : 1; },
    play() {
      if (time === (reversed ? 0 : duration)) time = duration - time;
      nextTick ??= requestAnimationFrame((now) => tick(now, now));
      show();
    },
    pause() { player.seek(time); },
    reverse() { reversed = !reversed; player.play(); },
    restart() { reversed = false; time = 0; player.play(); },
    // Stops the player's own clock, so that it never fights the caller's.
    seek(seconds) {
      cancelAnimationFrame(nextTick);
      nextTick = null;
      moveTo(seconds);
    },
  };

  element("play-toggle").onclick = () => (player.paused ? player.play() : player.pause());
  element("reverse").onclick = player.reverse;
  element("restart").onclick = player.restart;
  element("progress").oninput = (event) => player.seek(event.target.value * duration);
  element("speed").onchange = (event) => (player.speed = event.target.value);
  window.seek = player.seek;

  if (frames.length > 1) player.play();
  else show();
  return player;
}
