// libfreenect2, for the real `freenect2` binding to load. Frames come from a thread, as there.
#include <atomic>
#include <cmath>
#include <libfreenect2/libfreenect2.hpp>
#include <thread>

#include "device.h"

namespace libfreenect2 {

static const size_t WIDTH = 512, HEIGHT = 424;
static FrameListener *color_listener, *depth_listener;
static std::atomic<bool> running;
static std::thread *worker;

Frame::Frame(size_t columns, size_t rows, size_t pixel_bytes)
    : width(columns), height(rows), bytes_per_pixel(pixel_bytes), data(new unsigned char[columns * rows * pixel_bytes]()) {}

Frame::~Frame() {
    memset(data, 0x44, width * height * bytes_per_pixel);  // A view that outlives its frame shows.
    delete[] data;
}

static void deliver(FrameListener *listener, Frame::Type type, Frame *frame, uint32_t sequence) {
    frame->sequence = sequence;
    frame->format = type == Frame::Color ? Frame::BGRX : Frame::Float;
    if (!listener->onNewFrame(type, frame)) delete frame;
}

static void stream() {
    static uint16_t pixels[WIDTH * HEIGHT];
    const float no_reading[] = {0, -1, NAN, INFINITY};
    for (uint32_t sequence = 0; running; usleep(FRAME_US)) {
        misbehave();
        // The real library falls silent when the cable is pulled.
        if (state_is("unplugged")) return;
        if (!read_image(pixels, WIDTH * HEIGHT)) continue;
        sequence += !state_is("frozen");
        Frame *depth = new Frame(WIDTH, HEIGHT, 4);
        for (size_t at = 0; at < WIDTH * HEIGHT; at++)
            reinterpret_cast<float *>(depth->data)[at] = pixels[at] ? pixels[at] - 0.25f : no_reading[at % 4];
        deliver(color_listener, Frame::Color, new Frame(16, 9, 4), sequence);
        deliver(depth_listener, Frame::Ir, new Frame(WIDTH, HEIGHT, 4), sequence);
        deliver(depth_listener, Frame::Depth, depth, sequence);
    }
}

int Freenect2::enumerateDevices() { return !state_is("unplugged"); }

Freenect2Device *Freenect2::openDefaultDevice() {
    if (state_is("unplugged") || state_is("busy")) return nullptr;
    note_call("open");
    return new Freenect2Device;
}

Freenect2Device::ColorCameraParams Freenect2Device::getColorCameraParams() { return {}; }

Freenect2Device::IrCameraParams Freenect2Device::getIrCameraParams() {
    return running ? IrCameraParams{364.5f, 366.5f, 259.25f, 203.5f, 0.09f, -0.27f, 0.1f, 0, 0} : IrCameraParams{};
}

void Freenect2Device::setColorFrameListener(FrameListener *listener) { color_listener = listener; }
void Freenect2Device::setIrAndDepthFrameListener(FrameListener *listener) { depth_listener = listener; }

bool Freenect2Device::start() {
    note_call("start");
    running = true;
    worker = new std::thread(stream);
    return true;
}

bool Freenect2Device::stop() {
    running = false;
    worker->join();
    note_call("stop");
    return true;
}

bool Freenect2Device::close() { return note_call("close"), true; }

}  // namespace libfreenect2
