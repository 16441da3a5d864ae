// The number is the length. Red, green and blue follow.
function readRun(length, next, data, at) {
  for (let channel = 0; channel < 3; channel++) data[at + channel] = next();
  return length;
}
