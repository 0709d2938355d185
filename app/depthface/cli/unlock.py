"""`depthface unlock`"""

import argparse

from depthface.cli.gallery_options import Commands, add_gallery_command, open_gallery


def add_parser(commands: Commands) -> None:
    parser = add_gallery_command(commands, "unlock", "remove a forgotten PIN from the full-screen window")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with open_gallery(args) as gallery:
        was_set = gallery.pin.is_set
        gallery.pin.clear()
    print("The PIN is removed." if was_set else f"No PIN is set in {gallery.path}.")
