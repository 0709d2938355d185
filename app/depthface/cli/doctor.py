"""`depthface doctor`"""

import argparse

from depthface.cli.gallery_options import Commands
from depthface.errors import DepthfaceError


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "doctor",
        help="check the sensor, its driver and the window's libraries",
        description="Check the sensor, its driver and the window's libraries, and print each fix.",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from depthface.sources.doctor import diagnose

    findings = diagnose()
    for finding in findings:
        print(f"{'ok' if finding.ok else 'PROBLEM':8}{finding.subject}: {finding.detail}")
        if finding.fix:
            print(f"{'':8}{finding.fix}")
    if problems := [finding.subject for finding in findings if not finding.ok]:
        raise DepthfaceError(f"Not ready: {', '.join(dict.fromkeys(problems))}. The fixes are above.")
