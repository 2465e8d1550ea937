"""Set up Nkululeko on EmoDB with each speaker held out, and read its score.

Nkululeko runs in an environment of its own: see nkululeko-requirements.txt.
"""

import configparser
import csv
import os
import re
from pathlib import Path
from typing import Literal

FEATURES = {
    "compare": {"type": "['os']", "set": "ComParE_2016"},
    "whisper": {"type": "['whisper-base']"},
}


def prepare(
    features: Literal["compare", "whisper"], corpus: Path, work: Path, python: Path
) -> list[str]:
    """Write the experiment into the empty folder `work`; return the command to run there."""
    with (corpus / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with (work / "emodb.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "speaker", "emotion"])
        for row in rows:
            table.writerow([corpus.resolve() / row["file"], f"s{row['speaker']}", row["emotion"]])
    speakers = sorted({f"s{row['speaker']}" for row in rows})
    config = configparser.ConfigParser()
    config.read_dict(
        {
            "EXP": {"root": "./", "name": "experiment"},
            "DATA": {
                "databases": "['emodb']",
                "emodb": "./emodb.csv",
                "emodb.type": "csv",
                # With `logo` this split only picks the clips that the scaler is fitted on.
                # The default is a random one, which would make the score vary between runs.
                "emodb.split_strategy": str(speakers[:1]),
                "target": "emotion",
                "labels": str(sorted({row["emotion"] for row in rows})),
            },
            "FEATS": {**FEATURES[features], "scale": "standard"},
            "MODEL": {
                "type": "svm",
                "kernel": "linear",
                "class_weight": "True",
                "logo": str(len(speakers)),
                "n_jobs": str(os.cpu_count() or 1),
                "device": "cpu",
            },
        }
    )
    with (work / "experiment.ini").open("w", encoding="utf-8") as file:
        config.write(file)
    return [str(python.absolute()), "-m", "nkululeko.nkululeko", "--config", "experiment.ini"]


def read_uar(work: Path, output: str) -> float:
    """Return the UAR of all held-out predictions pooled, from the run's stdout and stderr."""
    # Not the "LOGO: mean" line, which averages the folds' scores.
    report = re.search(r"macro avg +\S+ +(\S+) +\S+ +(\d+)", output)
    if report is None:
        raise ValueError(f"Nkululeko reported no score:\n{output[-2000:]}")
    # Nkululeko only warns when it skips a clip.
    clips = len((work / "emodb.csv").read_text(encoding="utf-8").splitlines()) - 1
    if int(report[2]) != clips:
        raise ValueError(f"Nkululeko scored {report[2]} of {clips} clips")
    return float(report[1])
