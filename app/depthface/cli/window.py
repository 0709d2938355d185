"""`depthface` with no command."""

import argparse

from depthface.cli.engine_options import model_name
from depthface.cli.gallery_options import add_gallery_option
from depthface.cli.source_options import SOURCE_HELP, add_source_options, read_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", metavar="SOURCE", help=f"what the window shows: {SOURCE_HELP}")
    parser.add_argument(
        "--model",
        type=model_name,
        metavar="NAME",
        help="lmfnet, 3drecnet or a trained .onnx file, for this run (default: the one chosen in Settings)",
    )
    add_gallery_option(parser)
    add_source_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from depthface import gui

    return gui.run(args.source, args.gallery, read_options(args), args.model)
