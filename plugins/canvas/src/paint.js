// Paints a frame's runs: each is length * 4 + extra in LEB128, then that many bytes, which are the
// shade and the coverage.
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
    const extra = number & 3, end = written + (number >> 2);
    const shade = SHADES[extra > 0 ? next() : 0];
    const uncovered = extra > 1 ? 1 - next() / 255 : 1 - extra;
    for (let channel = 0; channel < 3; channel++) {
      image.data[written * 4 + channel] = shade[channel] + BACKGROUND[channel] * uncovered;
    }
    image.data[written * 4 + 3] = 255;
    pixels.fill(pixels[written], written, end);
    written = end;
  }
  context.putImageData(image, 0, 0);
}
