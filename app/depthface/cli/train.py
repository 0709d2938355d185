"""`depthface train NETWORK`"""

import argparse
from pathlib import Path

from depthface.assets import WEIGHTS
from depthface.cli.gallery_options import Commands
from depthface.cli.simulator_options import add_simulator_options, device_of, start_simulator, within
from depthface.cli.terminal import tell


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train a network on simulated people",
        description="Train a network on simulated people. The same command again resumes an interrupted run.",
    )
    parser.add_argument("network", choices=("lmfnet", "lmfnet-paper", "aligner"))
    parser.add_argument("--out", type=Path, default=Path("runs"), metavar="FOLDER", help="default: runs")
    parser.add_argument("--steps", type=within(int, 1), default=10_000, metavar="N", help="default: 10000")
    parser.add_argument("--batch", type=within(int, 2, 65_536), default=64, metavar="N", help="default: 64")
    parser.add_argument(
        "--learning-rate",
        type=within(float, 0, 1),
        metavar="RATE",
        help="default: 0.0003, or 0.002 from scratch",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--start", type=Path, metavar="FILE", help="a .safetensors to go on from (default: the shipped one)"
    )
    start.add_argument("--from-scratch", action="store_true", help="start from random weights")
    parser.add_argument(
        "--threshold", type=within(float, 0.01, 0.99), help="the likeness that a name needs, for the card"
    )
    parser.add_argument(
        "--workers",
        type=within(int, 0, 256),
        default=0,
        metavar="N",
        help="processes that simulate on the CPU",
    )
    parser.add_argument("--compile", action="store_true", help="use torch.compile (needs a C++ compiler)")
    add_simulator_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    device = device_of(args)
    simulator = start_simulator(args, "cpu" if args.workers else device)

    from depthface.training.fit import Machine
    from depthface.training.run import train
    from depthface.training.task import Recipe

    shipped = WEIGHTS / f"{args.network}.safetensors"
    start = args.start or (shipped if shipped.exists() and not args.from_scratch else None)
    rate = args.learning_rate if args.learning_rate is not None else 3e-4 if start else 2e-3
    path = train(
        args.network,
        simulator,
        Recipe(args.steps, args.batch, rate, args.seed, fine_tuning=start is not None),
        args.out,
        start=start,
        threshold=args.threshold,
        machine=Machine(device, args.workers, args.compile),
    )
    print(f"Wrote {path}")
    if args.network != "aligner" and args.threshold is None:
        tell(
            "It names nobody until it has a threshold. Measure one on real people, "
            "as docs/training.md says, then repeat this command with --threshold."
        )
