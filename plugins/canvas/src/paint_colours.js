// Paints a frame's runs: each is its length in LEB128, then red, green and blue.
let image;
function paint(canvas, text) {
  const context = canvas.getContext("2d");
  image ??= context.createImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const bytes = atob(text);
  let read = 0, written = 0;
  const next = () => bytes.charCodeAt(read++);
  while (read < bytes.length) {
    let length = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) length |= ((byte = next()) & 0x7f) << shift;
    for (let channel = 0; channel < 3; channel++) image.data[written * 4 + channel] = next();
    image.data[written * 4 + 3] = 255;
    pixels.fill(pixels[written], written, written + length);
    written += length;
  }
  context.putImageData(image, 0, 0);
}
