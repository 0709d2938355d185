"""`depthface strictness [LEVEL]`"""

import argparse

from depthface.cli.gallery_options import Commands, add_gallery_command, open_gallery


def add_parser(commands: Commands) -> None:
    parser = add_gallery_command(commands, "strictness", "show or set how much evidence a name needs")
    parser.add_argument(
        "level", nargs="?", type=str.lower, metavar="LEVEL", help="strict, balanced or relaxed"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from depthface.recognition import Strictness

    with open_gallery(args) as gallery:
        if args.level is not None:
            gallery.strictness = args.level
        level = Strictness(gallery.strictness)
    print(f"{level}: {level.summary}")
