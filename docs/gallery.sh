#!/bin/sh
# Draws the README's pictures from the built-in scenes. TRILANE names a binary to use.
set -eu
cd "$(dirname "$0")/.."

draw() {
    ${TRILANE:-cargo run -q --release --} render --size 400x300 --supersample 4 --ambient 0.12 \
        --set 'image.tint=#70e2ff' --set 'image.background=#070c16' "$@"
}

draw --demo hitchcock --shadows pixel -o docs/pictures/flat.png --depth-picture docs/pictures/depth.png
draw --demo torus --duration 2 --frames 30..31 --shading smooth --shadows off --lens 25 -o docs/pictures/smooth.png
draw --demo cube --duration 1 --frames 15..16 --lens 27 --shutter 1/6 --exposure-samples 32 \
    -o docs/pictures/blur.png
