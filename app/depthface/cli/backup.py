"""`depthface backup FILE`"""

import argparse
from pathlib import Path

from depthface.cli.gallery_options import (
    Commands,
    add_gallery_command,
    enrolled,
    nobody_enrolled,
    open_gallery,
)
from depthface.cli.terminal import ask_secret, progress_bar
from depthface.errors import DepthfaceError
from depthface.plurals import counted


def add_parser(commands: Commands) -> None:
    parser = add_gallery_command(commands, "backup", "save the gallery to one passphrase-protected file")
    parser.epilog = "A terminal asks for the passphrase. A script sends it to standard input."
    parser.add_argument("file", type=Path, metavar="FILE", help="such as people.dfbackup")
    parser.add_argument("--only", action="append", metavar="NAME", help="just this person; may be repeated")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from depthface.gallery import backup

    if args.file.exists() and not args.force:
        raise DepthfaceError(f"{args.file} exists. Choose another name, or replace it with --force.")
    with open_gallery(args) as gallery:
        # A mistyped --gallery must not put an empty backup in place of a good one.
        if not gallery.people():
            raise DepthfaceError(nobody_enrolled(gallery))
        person_ids = args.only and [enrolled(gallery, name).id for name in args.only]
        passphrase = ask_secret("passphrase", twice=True)
        with progress_bar("Backing up", "people") as progress:
            saved = backup(gallery, args.file, passphrase, person_ids=person_ids, progress=progress)
    print(f"Saved {counted(saved, 'person', 'people')} to {args.file}. It opens only with the passphrase.")
