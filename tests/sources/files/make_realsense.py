"""Records a RealSense sample with the makers' SDK, from a software device. Needs `pyrealsense2`.

python make_realsense.py FILE COMPRESS      COMPRESS is 0 or 1; each file's name gives its SDK version
"""

import sys
import time

import numpy as np
import pyrealsense2 as rs

WIDTH, HEIGHT, METERS_PER_UNIT = 64, 48, 0.00025


def add_stream(sensor, kind, pixel_format, index):
    lens = rs.intrinsics()
    lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = WIDTH, HEIGHT, 60.5, 61.5, 31.25, 23.75
    lens.model, lens.coeffs = rs.distortion.brown_conrady, [0] * 5
    stream = rs.video_stream()
    stream.type, stream.fmt, stream.index, stream.uid = kind, pixel_format, index, index
    stream.width, stream.height, stream.fps, stream.bpp, stream.intrinsics = WIDTH, HEIGHT, 30, 2, lens
    return sensor.add_video_stream(stream)


def send(sensor, profile, number, pixels):
    frame = rs.software_video_frame()
    frame.pixels, frame.stride, frame.bpp = pixels, WIDTH * 2, 2
    frame.timestamp, frame.domain = 1000 + number * 1000 / 30, rs.timestamp_domain.hardware_clock
    frame.frame_number, frame.depth_units = number, METERS_PER_UNIT
    frame.profile = profile.as_video_stream_profile()
    sensor.on_video_frame(frame)


if __name__ == "__main__":
    device = rs.software_device()
    sensor = device.add_sensor("Stereo Module")
    infrared = add_stream(sensor, rs.stream.infrared, rs.format.y16, 1)
    depth = add_stream(sensor, rs.stream.depth, rs.format.z16, 0)
    sensor.add_read_only_option(rs.option.depth_units, METERS_PER_UNIT)
    recorder = rs.recorder(sys.argv[1], device, sys.argv[2] == "1")
    sensor.open([infrared, depth])
    sensor.start(rs.frame_queue(50))
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    for number in range(4):
        send(sensor, infrared, number, np.full((HEIGHT, WIDTH), 9, np.uint16))
        send(sensor, depth, number, (4 * (700 + 10 * number + columns + 2 * rows)).astype(np.uint16))
        time.sleep(1 / 30)
    time.sleep(0.3)
    sensor.stop()
    sensor.close()
    del recorder
