// Paints a frame's runs. Each starts with a number in LEB128. `readRun` takes that and the bytes
// that follow, sets the run's first pixel, and gives its length.
let image;
function paint(canvas, text) {
  const context = canvas.getContext("2d");
  image ??= context.createImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const bytes = atob(text);
  let read = 0, written = 0;
  const next = () => bytes.charCodeAt(read++);
  while (read < bytes.length) {
    let number = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) number |= ((byte = next()) & 0x7f) << shift;
    const end = written + readRun(number, next, image.data, written * 4);
    image.data[written * 4 + 3] = 255;
    pixels.fill(pixels[written], written, end);
    written = end;
  }
  context.putImageData(image, 0, 0);
}
