// The number is length * 4 + extra. So many bytes follow, which are the shade and the coverage.
function readRun(number, next, data, at) {
  const extra = number & 3;
  const shade = SHADES[extra > 0 ? next() : 0];
  const uncovered = extra > 1 ? 1 - next() / 255 : 1 - extra;
  for (let channel = 0; channel < 3; channel++) data[at + channel] = shade[channel] + BACKGROUND[channel] * uncovered;
  return number >> 2;
}
