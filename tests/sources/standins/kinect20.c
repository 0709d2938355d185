/* Kinect20.dll: the COM objects that the real pykinect2 package calls. The slots are Kinect.h's, as
 * pykinect2 declares them, after IUnknown's three. A call to any other slot aborts. */
#include <windows.h>

#include "device.h"

#define PIXELS (512 * 424)

typedef struct {
    void **slots;
    long references;
} Object;

static void *sensor_slots[32], *source_slots[32], *reader_slots[32], *frame_slots[32], *mapper_slots[32];
static Object sensor = {sensor_slots}, source = {source_slots}, reader = {reader_slots};
static Object frame = {frame_slots}, mapper = {mapper_slots};
static int is_open, frames;
static INT64 tick;
static ULONGLONG next_frame_ms;
static UINT16 pixels[PIXELS];

static HRESULT hand_out(Object *object, Object **out) { return object->references++, *out = object, S_OK; }
static HRESULT query_interface(Object *self, void *id, void **out) { return *out = NULL, E_NOINTERFACE; }
static ULONG add_reference(Object *self) { return ++self->references; }
static ULONG release(Object *self) { return --self->references; }
static void unexpected(void) { abort(); }

static HRESULT open_sensor(Object *self) { return note_call("open"), is_open = 1, S_OK; }
static HRESULT close_sensor(Object *self) { return note_call("close"), is_open = 0, S_OK; }
static HRESULT is_available(Object *self, BOOLEAN *out) { return *out = is_open && !state_is("unplugged"), S_OK; }
static HRESULT get_source(Object *self, Object **out) { return hand_out(&source, out); }
static HRESULT get_mapper(Object *self, Object **out) { return hand_out(&mapper, out); }
static HRESULT open_reader(Object *self, Object **out) { return hand_out(&reader, out); }

/* As in the runtime, no frame comes while the one before is still held. */
static HRESULT acquire_latest_frame(Object *self, Object **out) {
    misbehave();
    *out = NULL;
    if (!is_open || frame.references || GetTickCount64() < next_frame_ms) return E_PENDING;
    if (state_is("unplugged") || !read_image(pixels, PIXELS)) return E_PENDING;
    next_frame_ms = GetTickCount64() + FRAME_US / 1000;
    tick += state_is("frozen") ? 0 : FRAME_US * 10;
    frames++;
    return hand_out(&frame, out);
}

static HRESULT copy_frame_data(Object *self, UINT capacity, UINT16 *out) {
    if (capacity != PIXELS) return E_INVALIDARG;
    return memcpy(out, pixels, sizeof pixels), S_OK;
}

static HRESULT relative_time(Object *self, INT64 *out) { return *out = tick + (1LL << 40), S_OK; }

/* They are zero until frames have come. */
static HRESULT get_intrinsics(Object *self, float *out) {
    const float known[7] = {364.5f, 366.5f, 259.25f, 203.5f, 0.09f, -0.27f, 0.1f}, unknown[7] = {0};
    return memcpy(out, frames > 2 ? known : unknown, sizeof known), S_OK;
}

__declspec(dllexport) HRESULT GetDefaultKinectSensor(Object **out) {
    void **tables[] = {sensor_slots, source_slots, reader_slots, frame_slots, mapper_slots};
    for (int table = 0; table < 5; table++) {
        for (int slot = 0; slot < 32; slot++) tables[table][slot] = unexpected;
        tables[table][0] = query_interface;
        tables[table][1] = add_reference;
        tables[table][2] = release;
    }
    sensor_slots[6] = open_sensor;
    sensor_slots[7] = close_sensor;
    sensor_slots[9] = is_available;
    sensor_slots[11] = get_source;
    sensor_slots[18] = get_mapper;
    source_slots[7] = open_reader;
    reader_slots[6] = acquire_latest_frame;
    frame_slots[3] = copy_frame_data;
    frame_slots[6] = relative_time;
    mapper_slots[19] = get_intrinsics;
    return hand_out(&sensor, out);
}
