"""`depthface record`"""

import argparse
import math
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from depthface.cli.source_options import SOURCE_HELP, add_source_options, open_from_args
from depthface.errors import DepthfaceError

# A frame at exactly the limit is left out, whichever way its time was rounded.
_ROUNDING_S = 1e-6


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "record",
        help="record depth into one lossless file",
        description="Record depth into one lossless file that only you can read, until Ctrl+C or --seconds.",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="a new file, such as hall.mkv")
    parser.add_argument(
        "--source", default="kinect", metavar="SOURCE", help=f"{SOURCE_HELP} (default: kinect)"
    )
    parser.add_argument("--seconds", type=float, default=math.inf, metavar="N", help="stop after this long")
    add_source_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    from depthface.sources import Recorder

    if not args.seconds > 0:
        raise DepthfaceError(f"--seconds must be above 0, not {args.seconds:g}.")
    # Being told to stop is how a recording ends, so the file is finished as for Ctrl+C.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            open_from_args(args) as source,
            Recorder(args.file, simulated=source.simulated) as recorder,
            tqdm(source, "Recording (Ctrl+C stops)", unit=" frames", leave=False, disable=None) as frames,
            suppress(KeyboardInterrupt),
        ):
            for frame in frames:
                if recorder.frame_count and frame.time_s > args.seconds - _ROUNDING_S:
                    break
                recorder.write(frame)
    finally:
        signal.signal(signal.SIGTERM, previous)
    if not recorder.frame_count:
        raise DepthfaceError("Stopped before the first frame, so nothing was recorded.")
    print(f"Recorded {recorder.frame_count} frames ({recorder.duration_s:.1f} s) to {args.file}")
