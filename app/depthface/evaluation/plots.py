"""A report's curves, as PNG files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from depthface.evaluation.report import Report
from depthface.evaluation.single_frames import SingleFrames
from depthface.recognition import Strictness

PERCENT = FuncFormatter(lambda share, _: f"{share * 100:.4g}%")
_MARKERS = dict(zip(Strictness, "^ov", strict=True))


def save_plots(report: Report, folder: Path) -> None:
    """Writes cmc.png, det.png and gallery-size.png, each where the report has its figures."""
    folder.mkdir(parents=True, exist_ok=True)
    who = f"{report.people:,} {'simulated people' if report.simulated else 'people'}"
    if (figures := report.single_frames) and figures.cmc:
        with _figure(folder / "cmc.png", f"Cumulative match: single frames of {who}") as figure:
            _draw_cmc(figure.subplots(), figures)
    if figures and figures.det:
        with _figure(folder / "det.png", f"Detection error trade-off: single frames of {who}") as figure:
            _draw_det(figure.subplots(), figures)
    if report.by_gallery_size:
        with _figure(folder / "gallery-size.png", f"Errors by gallery size: visits of {who}") as figure:
            upper, lower = figure.subplots(2, sharex=True)
            _draw_by_size(upper, report, "members_missed")
            _draw_by_size(lower, report, "strangers_named")
            figure.legend(*upper.get_legend_handles_labels(), loc="outside lower center", ncols=3)
            lower.set_xlabel("People in the gallery")


@contextmanager
def _figure(path: Path, title: str) -> Iterator[Figure]:
    figure = Figure(figsize=(6.4, 4.8), dpi=150, layout="constrained")
    figure.suptitle(title)
    yield figure
    for axes in figure.axes:
        axes.grid(alpha=0.3)
        axes.yaxis.set_major_formatter(PERCENT)
    figure.savefig(path)


def _draw_cmc(axes: Axes, figures: SingleFrames) -> None:
    axes.plot(range(1, len(figures.cmc) + 1), figures.cmc, marker="o", clip_on=False)
    axes.set(xlabel="Rank", ylabel="Probes whose person is within that rank")
    axes.set_ylim(max(min(figures.cmc[0] - 0.01, 0.95), 0), 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_det(axes: Axes, figures: SingleFrames) -> None:
    named, missed = zip(
        *((point.strangers_named, point.members_missed) for point in figures.det), strict=True
    )
    axes.step(named, missed, where="post", clip_on=False)
    axes.axvline(0.01, color="gray", linestyle=":")
    # Logarithmic, but for a linear stretch that lets zero be drawn.
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set_yscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set(xlabel="Strangers named", ylabel="Members missed", xlim=(0, 1), ylim=(0, 1))
    axes.xaxis.set_major_formatter(PERCENT)


def _draw_by_size(axes: Axes, report: Report, error: str) -> None:
    for level, marker in _MARKERS.items():
        points = [
            each for each in report.by_gallery_size if each.strictness == level and getattr(each, error)
        ]
        shares = [getattr(point, error).share for point in points]
        axes.plot([point.gallery_size for point in points], shares, marker=marker, label=level, clip_on=False)
    sizes = sorted({point.gallery_size for point in report.by_gallery_size})
    axes.set(xscale="log", ylabel=error.replace("_", " ").capitalize())
    axes.set_ylim(0, max(axes.get_ylim()[1], 0.01))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
