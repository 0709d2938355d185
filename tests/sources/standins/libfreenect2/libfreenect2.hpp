// As much of libfreenect2 0.2's interface as the `freenect2` binding compiles against.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>

namespace libfreenect2 {

struct Frame {
    enum Type { Color = 1, Ir = 2, Depth = 4 };
    enum Format { Invalid, Raw, Float, BGRX = 4, RGBX, Gray };

    Frame(size_t columns, size_t rows, size_t pixel_bytes);
    virtual ~Frame();

    size_t width, height, bytes_per_pixel;
    unsigned char *data;
    uint32_t timestamp = 0, sequence = 0, status = 0;
    float exposure = 0, gain = 0, gamma = 0;
    Format format = Invalid;
};

struct FrameListener {
    virtual ~FrameListener() {}
    virtual bool onNewFrame(Frame::Type, Frame *) = 0;
};

struct Freenect2Device {
    struct IrCameraParams {
        float fx, fy, cx, cy, k1, k2, k3, p1, p2;
    };
    struct ColorCameraParams {
        float fx, fy, cx, cy, shift_d, shift_m;
        float mx_x3y0, mx_x0y3, mx_x2y1, mx_x1y2, mx_x2y0, mx_x0y2, mx_x1y1, mx_x1y0, mx_x0y1, mx_x0y0;
        float my_x3y0, my_x0y3, my_x2y1, my_x1y2, my_x2y0, my_x0y2, my_x1y1, my_x1y0, my_x0y1, my_x0y0;
    };

    ColorCameraParams getColorCameraParams();
    IrCameraParams getIrCameraParams();
    void setColorFrameListener(FrameListener *);
    void setIrAndDepthFrameListener(FrameListener *);
    bool start();
    bool stop();
    bool close();
};

struct Freenect2 {
    int enumerateDevices();
    Freenect2Device *openDefaultDevice();
    Freenect2Device *openDevice(int) { return openDefaultDevice(); }
    Freenect2Device *openDevice(const std::string &) { return openDefaultDevice(); }
};

}  // namespace libfreenect2
