"""`depthface rename NAME NEW_NAME`"""

import argparse

from depthface.cli.gallery_options import Commands, add_gallery_command, enrolled, open_gallery


def add_parser(commands: Commands) -> None:
    parser = add_gallery_command(commands, "rename", "change a person's name")
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("new_name", metavar="NEW_NAME")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with open_gallery(args) as gallery:
        person = enrolled(gallery, args.name)
        renamed = gallery.rename(person.id, args.new_name)
    print(f"{person.name} is now {renamed.name}.")
