#!/bin/sh
# Makes the README's model and draws its pictures, by gallery.py. TRILANE names a binary to use.
set -eu
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
python3 docs/gallery.py "$folder"
mv "$folder/island.ply" docs/pictures

draw() {
    ${TRILANE:-cargo run -q --release --} render --supersample 4 --ambient 0.45 --background '#141a2a' \
        --set image.quality=93 "$@"
}

island='docs/pictures/island.ply --shadows pixel --light -2,4,3'
draw "$island" --size 1200x560 --eye 4.4,4.4,12.5 --target 0,0.55,0 --fov 33 -o docs/pictures/island.jpg
draw "$island" --size 400x300 --eye 4.4,5,12.5 --target 0,0.6,0 --fov 34 \
    -o "$folder/shaded.jpg" --depth-picture docs/pictures/depth.png
draw "$island" --size 400x300 --eye 1.2,2.6,1.9 --target -0.2,1.5,-0.7 --intrinsics 155,155,199.5,149.5 \
    --camera-model FISHEYE --depth-kind range --shading smooth -o docs/pictures/fisheye.jpg
draw "$folder/knot.ply" --size 400x300 --eye 1,2,10 --shading smooth -o docs/pictures/smooth.jpg
draw "$folder/wheel.ply" --size 400x300 --turntable --duration 2 --frames 0..1 --shutter 1/14 --exposure-samples 32 \
    -o docs/pictures/blur.jpg
