// Shows the first frame, and counts the others as they come, until the player starts.
function showLoading(paint) {
  const frames = () => document.querySelectorAll('script[type="text/plain"]');
  paint(document.getElementById("picture"), frames()[0].textContent);
  const timer = setInterval(() => {
    const percent = Math.floor((100 * frames().length) / document.body.dataset.frames);
    if (window.trilane) clearInterval(timer);
    else document.getElementById("time-readout").textContent = `Loading ${percent}%`;
  }, 200);
}

// Plays the page's frames, and returns the controls for outside use. The picture depends on the
// time alone, so any clock can drive it through seek().
function startPlayer(paint) {
  const element = (id) => document.getElementById(id);
  const frames = document.querySelectorAll('script[type="text/plain"]');
  const frameCount = Number(document.body.dataset.frames);
  const fps = Number(document.body.dataset.fps);
  const duration = frameCount / fps;
  let time = 0, speed = Number(element("speed").value), reversed = false, shown = 0;
  let nextTick = null; // null while paused

  function show() {
    // The small term keeps seek(k / fps) on frame k despite rounding.
    const frame = Math.min(frameCount - 1, Math.floor(time * fps + 1e-6));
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

  const toggle = () => (player.paused ? player.play() : player.pause());
  const step = (by) => player.seek(Math.min(shown + by, frameCount - 1) / fps);

  function press(event) {
    // A control that has the focus keeps the keys that work it.
    const [action, owners] = {
      " ": [toggle, "button, select, #loop"],
      ArrowLeft: [() => step(-1), "select"],
      ArrowRight: [() => step(1), "select"],
    }[event.key] ?? [];
    if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target.matches?.(owners)) return;
    event.preventDefault();
    action();
  }

  element("controls").removeAttribute("aria-busy");
  for (const control of element("controls").querySelectorAll(":disabled")) control.disabled = false;
  element("play-toggle").onclick = toggle;
  element("reverse").onclick = player.reverse;
  element("restart").onclick = player.restart;
  element("progress").oninput = (event) => player.seek(event.target.value * duration);
  element("speed").onchange = (event) => (player.speed = event.target.value);
  window.seek = player.seek;

  show();
  if (frameCount > 1) {
    addEventListener("keydown", press);
    player.play();
  }
  return player;
}
