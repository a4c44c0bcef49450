/* ombra: a headless CPU renderer. This header is the whole public API.
 *
 * The library has no global state, never prints and never exits. A call that can fail returns false or NULL
 * and fills the caller's ombra_error. Descriptors may be zeroed or NULL: zero is every field's default.
 * A context and its scenes serve one thread at a time; different contexts are independent.
 * The calling thread needs 1 MB of free stack, which is more than musl gives a thread by default. */
#ifndef OMBRA_H
#define OMBRA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define OMBRA_VERSION "0.1.0"

/* Input past a limit is refused at once. */
enum {
    OMBRA_MAX_SIDE = 16384,          /* pixels, of an output, a texture or a shadow map */
    OMBRA_MAX_TRIANGLES = 200000000, /* after instancing */
    OMBRA_MAX_LIGHTS = 4096,
    OMBRA_MAX_JSON_DEPTH = 128,
    OMBRA_MAX_THREADS = 1024
};

/* ---- Errors ---- */

typedef enum ombra_status {
    OMBRA_OK,
    OMBRA_ERROR,         /* bad input, or a file that cannot be read or written */
    OMBRA_OUT_OF_MEMORY, /* the system's, or the context's max_memory */
    OMBRA_CANCELLED      /* by the progress callback, or the time limit */
} ombra_status;

typedef struct ombra_error {
    ombra_status status;
    char message[1024]; /* names the cause, and the file and place if there is one; no control characters */
} ombra_error;

/* ---- Contexts: threads, memory and messages ---- */

typedef enum ombra_isa {
    OMBRA_ISA_BEST,
    OMBRA_ISA_BASELINE,
    OMBRA_ISA_AVX2,
    OMBRA_ISA_AVX512,
    OMBRA_ISA_NEON
} ombra_isa;

const char *ombra_isa_name(ombra_isa isa);
bool ombra_isa_supported(ombra_isa isa);

typedef struct ombra_context ombra_context;

typedef struct ombra_context_desc {
    int threads;       /* 0: what the machine or its cgroup has */
    ombra_isa isa;     /* every one gives the same bytes */
    size_t max_memory; /* bytes; 0: what the machine or its cgroup has */
    bool strict;       /* a warning is an error */
    /* Callbacks may come from any of the context's threads, but one at a time. */
    void (*warning)(void *user, const char *message);
    bool (*progress)(void *user, double fraction); /* of a frame; false cancels it */
    void *user;
} ombra_context_desc;

ombra_context *ombra_context_create(const ombra_context_desc *desc, ombra_error *error);
void ombra_context_destroy(ombra_context *context);

/* The descriptor with its defaults filled in. */
ombra_context_desc ombra_context_describe(const ombra_context *context);

/* Work still running `seconds` from now ends with OMBRA_CANCELLED. 0 lifts the limit. */
void ombra_context_set_timeout(ombra_context *context, double seconds);

/* ---- Images ---- */

typedef enum ombra_sample_type { OMBRA_U8, OMBRA_U16, OMBRA_F32 } ombra_sample_type;

/* Rows run top to bottom, without padding. Alpha is straight, not premultiplied. */
typedef struct ombra_image {
    int width, height;
    int channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA */
    ombra_sample_type type;
    void *pixels;
} ombra_image;

/* Reads PNG, JPEG, Radiance HDR or PFM, told apart by their first bytes. The pixels count against the
 * context's memory until ombra_image_free(). */
bool ombra_image_read(ombra_context *context, const char *path, ombra_image *image, ombra_error *error);

/* Frees the pixels of an image that the library made, and zeroes it. A zeroed image is left alone. */
void ombra_image_free(ombra_context *context, ombra_image *image);

/* The extension picks the format: .png and "-" (standard output) take OMBRA_U8; .pfm and .hdr take
 * OMBRA_F32, and drop alpha. The file appears whole or not at all, and missing folders are made. */
bool ombra_image_write(ombra_context *context, const char *path, const ombra_image *image,
                       ombra_error *error);

typedef enum ombra_image_format { OMBRA_FORMAT_PNG, OMBRA_FORMAT_PFM, OMBRA_FORMAT_HDR } ombra_image_format;

typedef struct ombra_bytes {
    void *data;
    size_t size;
} ombra_bytes;

/* The bytes that ombra_image_write() would put in a file, until ombra_bytes_free(). */
bool ombra_image_encode(ombra_context *context, const ombra_image *image, ombra_image_format format,
                        ombra_bytes *bytes, ombra_error *error);
void ombra_bytes_free(ombra_context *context, ombra_bytes *bytes);

/* ---- Comparing ---- */

/* Zeroed, it asks for equality at the images' full bit depth, alpha included. Colour under alpha 0 does not
 * count. With `flip`, the pixels need not match: the perceptual error decides, in place of max_pixels. */
typedef struct ombra_compare_desc {
    double tolerance;  /* levels of 255 by which a channel may differ before its pixel counts as different */
    size_t max_pixels; /* how many pixels may differ */
    bool flip;         /* measure LDR-FLIP, and pass if no 32x32 block's mean error exceeds flip_limit */
    double flip_limit;
} ombra_compare_desc;

typedef struct ombra_comparison {
    bool passed;    /* within what the descriptor allows */
    bool same_size; /* if not, it has not passed, and only the sizes below are filled in */
    int width[2], height[2];
    size_t different_pixels; /* by more than the tolerance */
    double max_difference;   /* of any channel, in levels of 255 */
    int max_x, max_y;        /* the first pixel that differs by that much */
    double flip_mean;        /* with `flip`: over the whole image */
    double flip_worst;       /* and over the worst block, */
    int flip_x, flip_y;      /* whose top left pixel this is */
} ombra_comparison;

/* True if the comparison was made, whatever its outcome. `heat_map` may be NULL; else it gets an 8-bit
 * picture of the differences, for ombra_image_free(), or is zeroed if the sizes differ. */
bool ombra_compare(ombra_context *context, const ombra_image *a, const ombra_image *b,
                   const ombra_compare_desc *desc, ombra_comparison *result, ombra_image *heat_map,
                   ombra_error *error);

/* The same for two files, which are decoded in parallel. */
bool ombra_compare_files(ombra_context *context, const char *path_a, const char *path_b,
                         const ombra_compare_desc *desc, ombra_comparison *result, ombra_image *heat_map,
                         ombra_error *error);

/* ---- Scenes ---- */

typedef struct ombra_scene ombra_scene;

typedef enum ombra_up { OMBRA_UP_DEFAULT /* the format's own */, OMBRA_UP_Y, OMBRA_UP_Z } ombra_up;

/* How a bare model is shown. With a scene file these have no effect, which is a warning. */
typedef struct ombra_studio_desc {
    const double *azimuth;   /* degrees from +Z towards +X; NULL: 30 */
    const double *elevation; /* degrees, from -90 to 90; NULL: 20 */
    double zoom;             /* 0: 1 */
    ombra_up up;
    bool ortho, ground, edges;
    int turntable;         /* the frames in a full turn: see ombra_scene_turn() */
    const char *animation; /* a clip's name or index */
    const char *camera;    /* one of the file's own: a camera's or node's name, or an index */
} ombra_studio_desc;

/* The scene copies what it needs. Files named here are relative to the current folder. */
typedef struct ombra_scene_desc {
    const char *const *settings; /* each "PATH=VALUE", as for --set; they win over all else */
    size_t setting_count;
    const char *const *allowed_folders; /* where a model may read, besides its own folder */
    size_t allowed_folder_count;
    const char *sky;   /* an equirectangular image */
    int width, height; /* 0: the scene's own */
    bool transparent;
    ombra_studio_desc studio;
    /* Told of each file that the scene reads or looks for, also when loading fails or a shot needs more. */
    void (*file_read)(void *user, const char *path);
    void *user;
} ombra_scene_desc;

/* Whether the extension is that of a model format that can be read. */
bool ombra_is_model_path(const char *path);

/* A bare model, which gets the studio, or else a scene file. */
ombra_scene *ombra_scene_load(ombra_context *context, const char *path, const ombra_scene_desc *desc,
                              ombra_error *error);

/* From the text of a scene file. `path` stands for it in messages and anchors the paths in it; NULL: a file
 * in the current folder. */
ombra_scene *ombra_scene_parse(ombra_context *context, const char *json, const char *path,
                               const ombra_scene_desc *desc, ombra_error *error);

/* An empty scene. */
ombra_scene *ombra_scene_create(ombra_context *context, const ombra_scene_desc *desc, ombra_error *error);

/* Before its context. */
void ombra_scene_destroy(ombra_scene *scene);

typedef struct ombra_mesh_desc {
    size_t vertex_count, triangle_count;
    const float *positions;  /* x, y, z */
    const uint32_t *indices; /* three a triangle, anticlockwise; NULL: the vertices in order */
    const float *normals;    /* x, y, z; NULL: flat shading */
    const float *uvs;        /* u, v, with v = 0 at the top of the image; may be NULL */
    const float *colors;     /* linear r, g, b, a; may be NULL */
} ombra_mesh_desc;

/* These copy their data. Settings use `name` where they would a file's path: a mesh as an object's `file`,
 * an image as a material's map or as `sky.image`. A name can be added only once. */
bool ombra_scene_add_mesh(ombra_scene *scene, const char *name, const ombra_mesh_desc *mesh,
                          ombra_error *error);
bool ombra_scene_add_image(ombra_scene *scene, const char *name, const ombra_image *image,
                           ombra_error *error);

/* As --set: "lights.sun.intensity=3". VALUE is JSON or a bare word; an object changes the settings that it
 * holds, and null takes a setting away. After a failure the scene is as it was. Each call costs time in
 * proportion to the scene's objects, so give many changes as one JSON object. */
bool ombra_scene_set(ombra_scene *scene, const char *assignment, ombra_error *error);

/* A pixel's value in a linear frame, as the scene's author worked it out. */
typedef struct ombra_expectation {
    int x, y;
    double linear[3], within;
    const char *why;   /* may be empty */
    const char *place; /* file:line:column */
} ombra_expectation;

typedef struct ombra_shot {
    const char *name; /* safe as a file name */
    double time;
    const ombra_expectation *expectations;
    size_t expectation_count;
} ombra_shot;

/* In the file's order. They last as long as the scene. */
const ombra_shot *ombra_scene_shots(const ombra_scene *scene, size_t *count);

/* Applies one of the scene's shots in place of the last, or none for NULL, as at first. Models and textures
 * are not read again. The shot's time is for the caller to pass on. */
bool ombra_scene_select_shot(ombra_scene *scene, const ombra_shot *shot, ombra_error *error);

/* The frames of a bare model's turntable; 0 if the scene is none. */
int ombra_scene_turntable(const ombra_scene *scene);

/* Moves the studio's camera and sun to that frame of the turntable. Without a turntable it does nothing. */
bool ombra_scene_turn(ombra_scene *scene, int frame, ombra_error *error);

typedef struct ombra_output {
    int width, height;
    bool has_alpha;
} ombra_output;

ombra_output ombra_scene_output(const ombra_scene *scene);

typedef struct ombra_names {
    const char *const *names;
    size_t count;
} ombra_names;

/* What it points to lasts until the scene is next changed or destroyed. */
typedef struct ombra_scene_info {
    double low[3], high[3]; /* the bounds at time 0, without shadow catchers; zero if there is nothing */
    size_t triangles;       /* after instancing, without shadow catchers */
    ombra_names objects, materials, clips, cameras, lights, variants;
} ombra_scene_info;

bool ombra_scene_describe(ombra_scene *scene, ombra_scene_info *info, ombra_error *error);

/* The scene as one scene file that renders the same bytes from any folder: what it extends, the studio, the
 * selected shot and every change are written out. This and the next two give text for ombra_bytes_free(). */
bool ombra_scene_to_json(ombra_scene *scene, ombra_bytes *text, ombra_error *error);

/* Every setting of a scene file, as a JSON Schema and as a Markdown page. */
bool ombra_settings_schema(ombra_context *context, ombra_bytes *text, ombra_error *error);
bool ombra_settings_reference(ombra_context *context, ombra_bytes *text, ombra_error *error);

/* ---- Frames ---- */

typedef enum ombra_view {
    OMBRA_VIEW_COLOR,
    OMBRA_VIEW_DEPTH, /* metres along the view axis; 0 where there is no surface */
    OMBRA_VIEW_NORMAL,
    OMBRA_VIEW_ALBEDO,
    OMBRA_VIEW_ID
} ombra_view;

typedef struct ombra_region {
    int x, y, width, height;
} ombra_region;

typedef struct ombra_frame_desc {
    double time;         /* seconds */
    ombra_region region; /* all zero: the whole image */
    ombra_view view;
    bool linear; /* floats, exposed, before the tone curve, in place of 8-bit sRGB */
} ombra_frame_desc;

typedef struct ombra_pass_time {
    const char *name;
    double ms; /* its share of the frame's wall time */
} ombra_pass_time;

typedef struct ombra_shadow_info {
    const char *light;  /* NULL for a light environment's shadow */
    const char *caster; /* the group's first object; NULL for a whole-scene map */
    const char *kind; /* cascade, spot, cube, per_object, inset, translucent, modulated, light_environment */
    int resolution;   /* 0 where it has faded out and no map is rendered */
    double requested_resolution, fade, time_fade, alpha;
    int pages_drawn; /* in this frame: a map is drawn only where it is read, and a static one only once */
} ombra_shadow_info;

/* What it points to lasts until the scene is next rendered, changed or destroyed. */
typedef struct ombra_frame_report {
    double ms;                                  /* from the scene to pixels in memory */
    double world_to_view[16], view_to_clip[16]; /* row-major, for column vectors */
    double exposure;
    size_t triangles;
    const ombra_pass_time *passes;
    size_t pass_count;
    const ombra_shadow_info *shadows;
    size_t shadow_count;
} ombra_frame_report;

/* If image->pixels is NULL, fills in `image` with pixels that the scene owns until it is next rendered: 3
 * channels, or 4 on a transparent background. Otherwise `image` is the caller's, and must have the region's
 * size, 3 or 4 channels, and the type OMBRA_U8, or OMBRA_F32 for a linear frame. `report` may be NULL. */
bool ombra_render(ombra_scene *scene, const ombra_frame_desc *desc, ombra_image *image,
                  ombra_frame_report *report, ombra_error *error);

/* ---- Batches: many inputs, shots and frames ---- */

enum { OMBRA_MAX_FRAME = 999999 };

/* Which pictures to take of an input: one for each selected shot and each frame. */
typedef struct ombra_takes_desc {
    ombra_scene_desc scene;
    const char *shots;            /* a glob; a scene without shots has one, "default" */
    int first_frame, frame_count; /* a count of 0: a turntable's frames, or else one still */
    double fps;                   /* frame n is at n / fps; 0: 30 */
    const double *time;           /* of every take; NULL: the frame's, or else the shot's */
    ombra_region region;
    ombra_view view;
    double timeout; /* seconds for each input; 0: no limit */
} ombra_takes_desc;

/* Loads an input for one picture: it selects the shot, starts the timeout and fills in `frame`. It is an
 * error if the descriptor selects several, or none. */
ombra_scene *ombra_scene_load_take(ombra_context *context, const char *path, const ombra_takes_desc *desc,
                                   ombra_frame_desc *frame, ombra_error *error);

/* What became of one take or, with `error`, of the rest of its input. It lasts for the callback. */
typedef struct ombra_take {
    const char *input;
    const char *shot;   /* NULL for none */
    const char *output; /* NULL when nothing is written */
    int frame;
    double time;
    const ombra_error *error;
    const ombra_image *image; /* NULL, like the report, if it failed or was skipped */
    const ombra_frame_report *report;
    size_t done, total; /* takes of the whole batch, this one included */
} ombra_take;

typedef struct ombra_batch_desc {
    ombra_names inputs; /* scene files, models, and folders to search for both */
    ombra_takes_desc takes;
    /* A .png, .pfm or .hdr file, a folder, or "-". It may hold {name}, {path}, {shot} and {frame}; {shot}
     * selects every shot if `takes` selects none. NULL: the current folder. */
    const char *output;
    const char *other_output; /* a file that the caller means to write, to be checked with the rest */
    bool discard;             /* write nothing: the callback has the pixels */
    bool skip_existing;       /* leave outputs that exist, and do not load an input that has them all */
    bool (*taken)(void *user, const ombra_take *take); /* false cancels the batch */
    void *user;
} ombra_batch_desc;

/* Outputs that collide, or would replace a file that an input reads, are refused before anything is rendered.
 * An input that fails is told to `taken` and counted in `failed_inputs`, and the rest go on. */
bool ombra_batch(ombra_context *context, const ombra_batch_desc *desc, size_t *failed_inputs,
                 ombra_error *error);

/* Files to watch for changes. */
typedef struct ombra_watch ombra_watch;

ombra_watch *ombra_watch_create(ombra_context *context, ombra_error *error);
void ombra_watch_destroy(ombra_watch *watch);

/* Fits ombra_scene_desc.file_read. For a folder it watches which scenes and models lie below. */
void ombra_watch_add(void *watch, const char *path);

/* Whether a file has changed, appeared or gone since the watch was created. It does not wait. */
bool ombra_watch_changed(ombra_watch *watch);

/* ---- Golden tests ---- */

typedef enum ombra_check_source {
    OMBRA_CHECK_SCENES, /* a.json against a.png, or a/SHOT.png for each shot */
    OMBRA_CHECK_MODELS, /* a.glb in the studio against a.glb/FRAME.png, and its bounds */
    OMBRA_CHECK_IMAGES  /* any renderer's images against those of the same name */
} ombra_check_source;

typedef enum ombra_verdict {
    OMBRA_PASSED,
    OMBRA_UPDATED, /* its golden was written */
    OMBRA_PRUNED,  /* an orphaned golden was deleted */
    OMBRA_FAILED,
    OMBRA_BROKEN, /* it could not be judged: a file is unreadable, or time or memory ran out */
    OMBRA_VERDICT_COUNT
} ombra_verdict;

const char *ombra_verdict_name(ombra_verdict verdict);

/* One golden's outcome. It lasts for the callback. */
typedef struct ombra_case {
    const char *name; /* its path below the golden folder, without ".png" */
    ombra_verdict verdict;
    ombra_names reasons;                /* why it failed, or was updated */
    const ombra_comparison *comparison; /* of the actual image with the golden; NULL if none was made */
    const char *golden;
    const char *actual, *difference; /* the files kept of a failure, or NULL */
    double ms;
} ombra_case;

typedef struct ombra_check_desc {
    ombra_check_source source;
    const char *inputs; /* a folder, or one file */
    const char *golden; /* a folder */
    ombra_takes_desc takes;
    ombra_compare_desc compare;
    const char *only;       /* a glob for the names of cases, or of the scenes or folders that hold them */
    int shard, shard_count; /* from 1; a count of 0: everything */
    bool update;            /* write the goldens that are missing or differ, unless an expectation fails */
    bool prune;             /* delete the goldens that nothing makes */
    bool allow_warnings;
    bool expect_only;         /* check expectations, and leave the goldens out of it */
    const char *output;       /* a folder for the actual and difference images of failures; may be NULL */
    const char *html, *junit; /* reports to write; may be NULL */
    void (*checked)(void *user, const ombra_case *result);
    void *user;
} ombra_check_desc;

typedef struct ombra_check_summary {
    size_t cases[OMBRA_VERDICT_COUNT];
    size_t approvable, orphans; /* the failures that `update` and `prune` would mend */
} ombra_check_summary;

/* True if the check ran, whatever its outcome. Finding nothing to check is a failed case. */
bool ombra_check(ombra_context *context, const ombra_check_desc *desc, ombra_check_summary *summary,
                 ombra_error *error);

/* One line on how two images compare, as snprintf would write it. */
int ombra_comparison_describe(const ombra_comparison *comparison, char *out, size_t capacity);

/* ---- Inspecting ---- */

typedef enum ombra_term_type {
    OMBRA_TERM_NUMBER,
    OMBRA_TERM_NUMBERS,
    OMBRA_TERM_TEXT,
    OMBRA_TERM_GROUP, /* of named terms */
    OMBRA_TERM_LIST   /* of groups without names */
} ombra_term_type;

/* A node in the tree of an explanation. */
typedef struct ombra_term {
    ombra_term_type type;
    int count; /* of `numbers` */
    const char *name;
    const char *meaning; /* of a value, in a few words or none; NULL if a reader can do without the value */
    const char *text;    /* the value, or a group's heading; may be NULL */
    double numbers[4];
    bool brief;                            /* a group that had no effect, of which the heading says enough */
    const struct ombra_term *first, *next; /* its first member, and the next of its parent's */
} ombra_term;

/* How a pixel of the whole image gets its colour, as traced from the kernels. It lasts until the scene is
 * next rendered, changed or destroyed. */
const ombra_term *ombra_explain(ombra_scene *scene, double time, int x, int y, ombra_error *error);

typedef struct ombra_passes_desc {
    double time;
    const char *output;  /* a folder */
    const char *title;   /* of the page; may be NULL */
    ombra_region region; /* of the camera's pictures to keep; all zero: the whole image */
} ombra_passes_desc;

/* Writes a PNG of each of a frame's buffers and shadow maps, and index.html, which shows them in order. */
bool ombra_passes(ombra_scene *scene, const ombra_passes_desc *desc, ombra_error *error);

enum { OMBRA_MAX_STEPS = 1024 };

typedef struct ombra_sweep_desc {
    const char *input;
    ombra_takes_desc takes; /* of one picture */
    /* "PATH=A..B". PATH is "time" or a setting; A and B are numbers, or vectors such as [0, 1, 5]. */
    const char *vary;
    int steps;          /* both ends included; 0: 9 */
    const int *pixel;   /* x and y in the whole image; may be NULL */
    const char *output; /* a folder */
    void (*stepped)(void *user, int done, int total, const char *value);
    void *user;
} ombra_sweep_desc;

/* Renders each step, and writes the contact sheet sheet.png; with a pixel, also values.csv and plot.svg. */
bool ombra_sweep(ombra_context *context, const ombra_sweep_desc *desc, ombra_error *error);

/* ---- Text ---- */

typedef enum ombra_text_style {
    OMBRA_TEXT_TERMINAL,
    OMBRA_TEXT_JSON, /* with its quotes */
    OMBRA_TEXT_XML,  /* also HTML and SVG, between tags or in a quoted attribute */
    OMBRA_TEXT_CSV   /* one quoted field, which no spreadsheet takes for a formula */
} ombra_text_style;

/* Writes any text as valid UTF-8 that has no control characters and stays text in that style. Like snprintf,
 * it writes what fits and returns the whole length. */
size_t ombra_escape(ombra_text_style style, const char *text, char *out, size_t capacity);

/* The one that `name` is most likely a slip for, or NULL if none is near. */
const char *ombra_nearest_name(const char *name, ombra_names names);

/* Reads a decimal number as a scene file would, in any locale. Returns the first byte after it, or NULL. */
const char *ombra_number_parse(const char *text, double *number);

/* The file appears whole or not at all, and missing folders are made. "-" is standard output. */
bool ombra_file_write(ombra_context *context, const char *path, ombra_bytes bytes, ombra_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
