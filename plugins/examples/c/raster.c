/* A whole backend in C, to copy as a start. It rasterizes the draw list itself,
 * as docs/raster-rule.md says, and writes each frame as a PGM picture.
 *
 *   cc -O2 -shared -fPIC -ffp-contract=off -I plugins/api/include plugins/examples/c/raster.c -o raster.so -lm
 *   trilane check --backend ./raster.so
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "trilane.h"

typedef struct {
    uint32_t width, height;
    float *nearness, *depth, *luma;
    unsigned char *grey;
} Raster;

typedef struct { int64_t x, y; } Snapped; /* in 1/256 pixel */
typedef struct { float x, y, q, luma; Snapped snapped; } Corner;
typedef struct { float base, across, down; } Plane;

static float min(float a, float b) { return a < b ? a : b; }
static float max(float a, float b) { return a > b ? a : b; }

/* Coverage */

static int64_t edge(Snapped a, Snapped b, Snapped p) {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

static int inside(Snapped a, Snapped b, Snapped p) {
    int top_left = b.y < a.y || (b.y == a.y && b.x > a.x);
    return edge(a, b, p) + top_left > 0;
}

static int covers(const Corner c[3], int64_t area, int column, int row) {
    Snapped p = {256 * column + 128, 256 * row + 128};
    Snapped a = c[0].snapped, b = c[area > 0 ? 1 : 2].snapped, d = c[area > 0 ? 2 : 1].snapped;
    return inside(a, b, p) && inside(b, d, p) && inside(d, a, p);
}

/* Depth */

/* Reads triangle i, rotated so that its farthest corner comes first. */
static void read_corners(const TrilaneDrawList *list, size_t i, Corner c[3]) {
    Corner given[3];
    int farthest = 0;
    for (int k = 0; k < 3; k++) {
        float x = list->x[k][i], y = list->y[k][i], z = list->depth[k][i];
        Snapped snapped = {lrintf(x * 256), lrintf(y * 256)};
        given[k] = (Corner){x, y, list->orthographic ? 0 - z : 1 / z, list->luma[k][i], snapped};
        if (given[k].q < given[farthest].q) farthest = k;
    }
    for (int k = 0; k < 3; k++) c[k] = given[(farthest + k) % 3];
}

/* The area to interpolate by. A sliver's corners are moved to their snapped places. */
static float choose_coordinates(Corner c[3], int64_t snapped_area) {
    float snapped = (float)snapped_area / 65536;
    float area = (c[1].x - c[0].x) * (c[2].y - c[0].y) - (c[2].x - c[0].x) * (c[1].y - c[0].y);
    if (!(fabsf(area - snapped) > 0.5f * fabsf(snapped))) return area;
    for (int k = 0; k < 3; k++) {
        c[k].x = (float)c[k].snapped.x / 256;
        c[k].y = (float)c[k].snapped.y / 256;
    }
    return snapped;
}

static Plane plane(const Corner c[3], float area, float base, float r1, float r2) {
    float per_area = 1 / area;
    float across = (r1 * (c[2].y - c[0].y) - r2 * (c[1].y - c[0].y)) * per_area;
    float down = (r2 * (c[1].x - c[0].x) - r1 * (c[2].x - c[0].x)) * per_area;
    if (!(fabsf(across) + fabsf(down) < 0x1p112f)) across = down = 0;
    return (Plane){base, across, down};
}

static float value(Plane p, const Corner c[3], int column, int row) {
    return (p.base + p.down * ((row + 0.5f) - c[0].y)) + p.across * ((column + 0.5f) - c[0].x);
}

/* One triangle */

static void draw_triangle(Raster *r, const TrilaneDrawList *list, size_t i) {
    Corner c[3];
    read_corners(list, i, c);
    int64_t snapped_area = edge(c[0].snapped, c[1].snapped, c[2].snapped);
    if (snapped_area == 0) return;

    int orthographic = list->orthographic;
    float area = choose_coordinates(c, snapped_area);
    float rise1 = c[1].luma - c[0].luma, rise2 = c[2].luma - c[0].luma;
    Plane nearness = plane(c, area, c[0].q, c[1].q - c[0].q, c[2].q - c[0].q);
    Plane change = orthographic ? plane(c, area, 0, rise1, rise2)
                              : plane(c, area, 0, rise1 * c[1].q, rise2 * c[2].q);
    float darkest = min(min(c[0].luma, c[1].luma), c[2].luma);
    float brightest = max(max(c[0].luma, c[1].luma), c[2].luma);

    int left = max(min(min(c[0].x, c[1].x), c[2].x), 0);
    int top = max(min(min(c[0].y, c[1].y), c[2].y), 0);
    int right = min(max(max(c[0].x, c[1].x), c[2].x), r->width - 1);
    int bottom = min(max(max(c[0].y, c[1].y), c[2].y), r->height - 1);
    for (int row = top; row <= bottom; row++) {
        for (int column = left; column <= right; column++) {
            if (!covers(c, snapped_area, column, row)) continue;
            size_t at = (size_t)row * r->width + column;
            float q = min(max(value(nearness, c, column, row), c[0].q), max(c[1].q, c[2].q));
            if (!(q > r->nearness[at])) continue;
            r->nearness[at] = q;
            r->depth[at] = orthographic ? 0 - q : 1 / q;
            r->luma[at] = c[0].luma;
            if (!list->smooth) continue;
            float more = value(change, c, column, row) / (orthographic ? 1 : q);
            r->luma[at] = min(max(c[0].luma + more, darkest), brightest) + 0.0f;
        }
    }
}

/* The backend */

static void raster_close(void *instance) {
    Raster *r = instance;
    free(r->nearness);
    free(r->depth);
    free(r->luma);
    free(r->grey);
    free(r);
}

static int32_t raster_open(const TrilaneHost *host, const TrilaneRequest *request,
                           TrilaneTarget *target, void **instance) {
    size_t pixels = (size_t)request->width * request->height, bytes = pixels * sizeof(float);
    Raster *r = malloc(sizeof *r);
    if (!r) return host->fail(host, "out of memory");
    *r = (Raster){request->width, request->height,
                  malloc(bytes), malloc(bytes), malloc(bytes), malloc(pixels)};
    if (!r->nearness || !r->depth || !r->luma || !r->grey) {
        raster_close(r);
        return host->fail(host, "out of memory");
    }
    target->wants = TRILANE_WANT_DRAW_LIST;
    *instance = r;
    return TRILANE_OK;
}

static int32_t raster_draw(void *instance, const TrilaneHost *host, const TrilaneFrame *frame) {
    Raster *r = instance;
    size_t pixels = (size_t)r->width * r->height;
    for (size_t at = 0; at < pixels; at++) {
        r->nearness[at] = -INFINITY;
        r->depth[at] = TRILANE_EMPTY_DEPTH;
        r->luma[at] = 0;
    }
    for (size_t i = 0; i < frame->list->count; i++) draw_triangle(r, frame->list, i);

    for (size_t at = 0; at < pixels; at++) r->grey[at] = min(r->luma[at], 1) * 255 + 0.5f;
    char header[32];
    int length = snprintf(header, sizeof header, "P5\n%u %u\n255\n", r->width, r->height);
    if (host->write(host, header, length) != TRILANE_OK) return TRILANE_FAILED;
    return host->write(host, r->grey, pixels);
}

/* The tolerance stays zero, which claims the reference's very bits. */
static int32_t raster_hand_back(void *instance, const TrilaneHost *host, TrilaneDrawing *drawing) {
    Raster *r = instance;
    (void)host;
    drawing->luma = (TrilanePlane){TRILANE_FORMAT_F32, r->width, r->height, r->luma};
    drawing->depth = (TrilanePlane){TRILANE_FORMAT_F32, r->width, r->height, r->depth};
    return TRILANE_OK;
}

const TrilaneBackend trilane_backend = {
    .size = sizeof(TrilaneBackend),
    .abi_version = TRILANE_ABI_VERSION,
    .name = "raster",
    .description = "The raster rule in plain C, written as PGM pictures",
    .extensions = "pgm",
    .open = raster_open,
    .close = raster_close,
    .draw = raster_draw,
    .hand_back = raster_hand_back,
};
