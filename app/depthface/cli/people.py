"""`depthface people`"""

import argparse
import json

from depthface.cli.gallery_options import Commands, add_gallery_command, nobody_enrolled, open_gallery
from depthface.cli.terminal import print_table, tell


def add_parser(commands: Commands) -> None:
    parser = add_gallery_command(commands, "people", "list who is enrolled")
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with open_gallery(args) as gallery:
        people = gallery.people()
    if args.json:
        entries = [
            {
                "name": person.name,
                "views": person.view_count,
                "enrolled_at": person.enrolled_at.isoformat(timespec="seconds"),
                "consented_at": person.consented_at.isoformat(timespec="seconds"),
            }
            for person in people
        ]
        print(json.dumps(entries))
    elif people:
        rows = [(f"{each.enrolled_at:%Y-%m-%d}", str(each.view_count), each.name) for each in people]
        print_table([("Enrolled", "Views", "Name"), *rows])
    else:
        tell(nobody_enrolled(gallery))
