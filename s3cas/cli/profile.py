"""`s3cas profile`"""

import json
from argparse import SUPPRESS, Namespace

from s3cas.cli import options as shared

_NUMBERS = {
    "sample": "how many notes of each group to analyse (default: 300)",
    "min_notes": "a group with fewer different notes is left out (default: 5)",
    "seed": "for clustering and training",
}


def add_commands(commands: shared.Commands) -> None:
    parser = shared.add_command(commands.top, "profile", profile)
    parser.add_argument(
        "-o",
        "--output",
        default="profile.html",
        metavar="FILE",
        help="the report (default: %(default)s)",
    )
    for name, text in _NUMBERS.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=int, default=SUPPRESS, metavar="N", help=text)
    parser.add_argument("--stop-words", metavar="FILE", help="more words to leave out")
    text = "show every group's name, even one that could be a person's"
    parser.add_argument("--keep-names", action="store_true", help=text)
    shared.add_json(parser)
    shared.add_inputs(parser)
    shared.add_pipeline(parser, schema=False)


def profile(options: Namespace) -> int:
    """Report how the language of each note type, or folder, differs from the others."""
    from s3cas.profiling import command

    summary = command.profile(
        shared.corpus(options),
        options.output,
        pipeline=options.pipeline,
        vocabulary=options.vocabulary,
        settings=dict(options.settings),
        stop_words=options.stop_words,
        keep_names=options.keep_names,
        jobs=options.jobs,
        progress=True,
        **shared.given(options, _NUMBERS),
    )
    figures = summary.figures
    if options.json:
        print(json.dumps(figures, indent=1))
        return shared.SOME_FAILED if summary.failures else 0
    return shared.close(
        summary,
        f"{figures['conclusion']}.\n"
        f"{len(figures['groups'])} groups, purity {figures['purity']:.2f}, "
        f"F-score {figures['f_score']:.2f}; report written to {options.output}",
    )
