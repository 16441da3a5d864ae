/* trilane.h: the ABI between trilane and its backends.    MIT OR Apache-2.0
 *
 * A backend is a shared library that exports one symbol, the table
 * `trilane_backend`. It links against nothing of trilane's.
 *
 * Call order   open; draw once per frame, each perhaps followed by hand_back;
 *              finish; close. After any failure, or when the host abandons the
 *              job, only close follows. A failed open is not closed.
 * Threads      Calls on one instance never overlap, but may come from different
 *              threads. Different instances run at the same time, so keep your
 *              state in the instance. Call the host only from the thread that
 *              called you.
 * Lifetimes    What the host passes belongs to the host, is read-only unless it
 *              is an answer to fill in, and lasts until that call returns. What
 *              the table points to must last for ever. Neither side frees the
 *              other's memory. Libraries are never unloaded.
 * Errors       Functions return TRILANE_OK or TRILANE_FAILED. To say why,
 *              `return host->fail(host, "why");`. Nothing may unwind or jump
 *              out of a call.
 * Growth       Records start with their size in bytes and grow only at the end.
 *              Fields beyond a record's size count as zero, and must be neither
 *              read nor written: an older host's records end before the fields
 *              marked "added", so test for those with TRILANE_HAS. A new field
 *              starts where the record ended, never in its padding. Records
 *              with no size are plain values that never change. Any other
 *              change raises TRILANE_ABI_VERSION.
 * Text         Strings are UTF-8 and end in a zero byte.
 * Floats       The host restores its floating-point mode after every call.
 */
#ifndef TRILANE_H
#define TRILANE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TRILANE_ABI_VERSION 1

#define TRILANE_OK 0
#define TRILANE_FAILED 1

/* Whether a record is long enough to have a field. */
#define TRILANE_HAS(type, record, field) \
    ((record)->size >= offsetof(type, field) + sizeof((record)->field))

/* The depth of a sample that nothing covers. Its luma is 0. */
#define TRILANE_EMPTY_DEPTH 1e30f
/* The id of a sample that nothing covers. */
#define TRILANE_NO_ID 0xffffffffu

/* What a backend can ask to find in each frame. */
#define TRILANE_WANT_DRAW_LIST 1
#define TRILANE_WANT_LUMA 2
#define TRILANE_WANT_COVERAGE 4
#define TRILANE_WANT_DEPTH 8
#define TRILANE_WANT_OBJECT_IDS 16
#define TRILANE_WANT_FACE_IDS 32
#define TRILANE_WANT_NORMALS 64 /* added */
/* Added, and offered only if the scene has colours. Otherwise luma is the whole picture. */
#define TRILANE_WANT_RGBA 128
#define TRILANE_WANT_LIST_COLORS 256 /* with the list */

/* The wants that a request's host offers. Every host has the first six. */
#define TRILANE_OFFERS(request) \
    (TRILANE_HAS(TrilaneRequest, request, offers) ? (request)->offers : 63u)

/* What a backend can say of its output. A host ignores those it does not know. */
#define TRILANE_TRAIT_BINARY 1   /* it would garble a terminal */
#define TRILANE_TRAIT_TERMINAL 2 /* a still, sent to a terminal, shows as a picture */
#define TRILANE_TRAIT_CELLS 4    /* sizes are in character cells */

/* The formats of a plane's samples, in the machine's byte order. */
#define TRILANE_FORMAT_F32 1
#define TRILANE_FORMAT_U32 2
#define TRILANE_FORMAT_F32X3 3 /* three floats a sample */
#define TRILANE_FORMAT_U8X4 4  /* sRGB red, green and blue, and straight alpha */

/* One value per sample, row by row from the top, without padding.
 * A plane that is absent is all zeros. */
typedef struct TrilanePlane {
    uint32_t format;
    uint32_t width;
    uint32_t height;
    const void *data;
} TrilanePlane;

/* Clipped, culled and shaded triangles in scene order. Corner k of triangle i
 * is at (x[k][i], y[k][i]): x right, y down, the first sample's centre at
 * (0.5, 0.5). Either winding occurs. Corners may lie outside the target, within
 * a square of side 16384 about its centre. docs/raster-rule.md says how a list
 * becomes pixels. Triangles are whole: unlike the planes, a list has no
 * cut-outs. The arrays must not be read when count is 0. */
typedef struct TrilaneDrawList {
    uint32_t size;
    uint32_t width;
    uint32_t height;
    uint32_t orthographic; /* 1: depth is linear on screen. 0: 1/depth is. */
    uint32_t smooth;       /* 0: a triangle's three lumas are equal. */
    size_t count;
    const float *x[3];
    const float *y[3];
    const float *depth[3]; /* camera-space z */
    const float *luma[3];
    const uint32_t *object_ids; /* may be NULL in a list of your own */
    const uint32_t *face_ids;   /* likewise */
} TrilaneDrawList;

/* The host's services. Pass the same pointer back as the first argument. */
typedef struct TrilaneHost {
    uint32_t size;
    void *context; /* the host's own */
    /* Appends bytes to the output. On failure the host knows why. */
    int32_t (*write)(const struct TrilaneHost *host, const void *bytes, size_t length);
    /* Keeps a copy of one line that says why this call fails.
     * Returns TRILANE_FAILED. */
    int32_t (*fail)(const struct TrilaneHost *host, const char *message);
    /* Rasterizes any list into your arrays of list->width * list->height floats.
     * Either array may be NULL. One that overlaps the other, or a column of the
     * list, is refused. Only during draw and hand_back. */
    int32_t (*rasterize)(const struct TrilaneHost *host, const TrilaneDrawList *list,
                         float *depth, float *luma);
} TrilaneHost;

/* The job, as the user asked for it. */
typedef struct TrilaneRequest {
    uint32_t size;
    uint32_t width; /* at least 1, in your own unit: pixels, cells, ... */
    uint32_t height;
    uint64_t frames;    /* exactly this many are drawn before finish; at least 1 */
    double fps;         /* frames a second, or 0 for a still */
    const char *format; /* the file's extension in lower case, or "" */
    const char *title;  /* the user's text, or "": escape it */
    /* One value for each of the table's options, in order; never NULL. */
    const char *const *options;
    uint32_t offers;   /* added: read it with TRILANE_OFFERS */
    uint32_t reserved; /* 0 */
} TrilaneRequest;

/* Your answer to a request. It comes filled in with the requested size, square
 * samples and no wants. */
typedef struct TrilaneTarget {
    uint32_t size;
    uint32_t width; /* samples across */
    uint32_t height;
    float aspect; /* a sample's width divided by its height */
    /* TRILANE_WANT_ flags, of those offered. Nothing else is computed. Motion
     * blur, lens distortion and per-pixel shadows are in no draw list, so a
     * backend that wants the list but neither luma nor RGBA is refused for them. */
    uint32_t wants;
} TrilaneTarget;

/* The projection onto your target, in its samples, the first of which has its
 * centre at (0.5, 0.5). Camera space has x right, y down and z forward, and its
 * point (x, y, z) lands at (cx + fx * x / z, cy + fy * y / z). */
typedef struct TrilaneIntrinsics {
    double fx;
    double fy;
    double cx;
    double cy;
    /* 1: there is no division by z, so fx and fy are samples per unit. */
    uint32_t orthographic;
    /* 1: in the planes, a lens moves (x / z, y / z) before fx, fy, cx and cy
     * apply, or depth is along each ray, or the camera has a skew. Of these,
     * only a skew shows in the list. */
    uint32_t distorted;
} TrilaneIntrinsics;

/* One frame. What you did not want is absent. */
typedef struct TrilaneFrame {
    uint32_t size;
    uint64_t index; /* from 0, within this output */
    double time;    /* in seconds, on the scene's clock */
    const TrilaneDrawList *list;
    TrilanePlane luma;       /* F32, linear, blended over black */
    TrilanePlane coverage;   /* F32, the covered share of the sample, 0 to 1 */
    TrilanePlane depth;      /* F32, never blended */
    TrilanePlane object_ids; /* U32 */
    TrilanePlane face_ids;   /* U32 */
    TrilaneIntrinsics intrinsics; /* added: at the frame's own time */
    /* Added. F32X3, never blended: the unit normal of the side that is seen, in
     * camera space, or zeros where empty. */
    TrilanePlane normals;
    /* Added. U8X4: the lit picture, or zeros where empty. */
    TrilanePlane rgba;
    /* Added. U8X4, list->count wide and 1 high: the lit colour of each of the
     * list's triangles. Leave out those whose alpha is 0. */
    TrilanePlane list_colors;
} TrilaneFrame;

/* How far a drawing may be from the reference. All zeros means bit for bit. */
typedef struct TrilaneTolerance {
    float luma;     /* absolute */
    float depth;    /* relative */
    float outliers; /* the share of samples that may be further off */
} TrilaneTolerance;

/* What you drew, for `trilane check`. It comes zeroed but for its size. The
 * planes are of the target's size, and stay yours: keep them until the next
 * call on the instance. Without luma or rgba, nothing is handed back. */
typedef struct TrilaneDrawing {
    uint32_t size;
    TrilanePlane luma;  /* F32 */
    TrilanePlane depth; /* F32, optional */
    TrilaneTolerance tolerance;
    /* Added. U8X4. It is laid over black, and each of red, green and blue, from
     * 0 to 1, is then held to the tolerance of luma. */
    TrilanePlane rgba;
} TrilaneDrawing;

/* A setting, for `--set NAME.KEY=VALUE`. The host refuses any other key. */
typedef struct TrilaneOption {
    const char *key;
    const char *default_value;
    const char *help;
} TrilaneOption;

typedef struct TrilaneBackend {
    uint32_t size;        /* sizeof(TrilaneBackend) */
    uint32_t abi_version; /* TRILANE_ABI_VERSION; checked before anything else */
    const char *name;     /* letters, digits, '-' and '_' */
    const char *description;
    const char *extensions; /* that you claim, such as "pgm pnm"; or NULL */
    const TrilaneOption *options;
    size_t option_count;
    uint32_t default_width; /* when the user names no size; 0 for 640 x 480 */
    uint32_t default_height;

    /* Required. Stores your state in *instance and adjusts *target. */
    int32_t (*open)(const TrilaneHost *host, const TrilaneRequest *request,
                    TrilaneTarget *target, void **instance);
    /* Required. Frees the instance. */
    void (*close)(void *instance);
    /* Required. */
    int32_t (*draw)(void *instance, const TrilaneHost *host, const TrilaneFrame *frame);
    /* Optional. Writes what follows the last frame. */
    int32_t (*finish)(void *instance, const TrilaneHost *host);
    /* Optional. Describes the frame just drawn, from your own final form of it
     * (cells, runs, quantized pixels), never from a copy of a lent plane. */
    int32_t (*hand_back)(void *instance, const TrilaneHost *host, TrilaneDrawing *drawing);

    uint32_t traits;   /* added: TRILANE_TRAIT_ flags */
    uint32_t reserved; /* 0 */
} TrilaneBackend;

#ifdef _WIN32
#define TRILANE_EXPORT __declspec(dllexport)
#else
#define TRILANE_EXPORT __attribute__((visibility("default")))
#endif

/* Define this in your library. */
TRILANE_EXPORT extern const TrilaneBackend trilane_backend;

#ifdef __cplusplus
}
#endif

#endif
