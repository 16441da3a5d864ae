#!/bin/sh
# Draws the README's pictures, of a scene that gallery.py makes. TRILANE names a binary to use.
set -eu
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
python3 docs/gallery.py "$folder"

draw() {
    ${TRILANE:-cargo run -q --release --} render --size 400x300 --supersample 4 --ambient 0.4 \
        --background '#141a2a' "$@"
}

draw "$folder/grove.obj" --shading flat --shadows pixel --light -3,5,2 --eye 7,5.5,10 --target 0,0,0 --fov 36 \
    -o docs/pictures/flat.png --depth-picture docs/pictures/depth.png
draw "$folder/knot.obj" --eye 1,2,9.5 -o docs/pictures/smooth.png
draw "$folder/wheel.obj" --turntable --duration 2 --frames 0..1 --shutter 1/14 --exposure-samples 32 \
    -o docs/pictures/blur.png
