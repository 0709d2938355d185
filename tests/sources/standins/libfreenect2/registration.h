// The binding compiles against this. depthface never calls it.
#pragma once
#include <cstdlib>

#include "libfreenect2.hpp"

namespace libfreenect2 {

struct Registration {
    Registration(Freenect2Device::IrCameraParams, Freenect2Device::ColorCameraParams) { abort(); }
    void apply(Frame *, Frame *, Frame *, Frame *, bool, Frame *) {}
    void getPointXYZ(Frame *, int, int, float &, float &, float &) {}
};

}  // namespace libfreenect2
