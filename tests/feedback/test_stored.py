"""What the first release of Feedback stored, from the synthetic demo, still opens whole."""

import json

import pytest
from support import FIXTURES

from tenor.core.errors import FileError
from tenor.core.feedback.findings import findings_of
from tenor.core.feedback.stored import from_json, to_json
from tenor.core.feedback.summary import read_attempt

STORED = FIXTURES / "practice-v1"


def test_a_review_opens_with_all_of_the_trainers_work():
    data = (STORED / "review.json").read_bytes()
    review = from_json(data, "review")
    assert json.loads(to_json(review)) == json.loads(data)
    assert (review.person, review.speakers) == ("Zo\u00eb", ("Doctor", "Patient"))
    assert review.ribbon.name == "arousal" and review.turns[0].fixed and review.turns[0].voice
    found = findings_of(review)
    comments = {each.title: review.comments.get(each.key) for each in found.moments}
    assert comments.items() >= {"How it began": "Wait a little", "Greets": "Warm"}.items()
    assert "cut 5.24" not in {each.key for each in found.moments}
    assert found.values[0]["interruptions"].number == 1


def test_an_earlier_attempts_json_is_read_unless_it_is_newer(tmp_path):
    numbers = read_attempt(STORED / "attempt.json").numbers
    assert (numbers["questions"], numbers["opening_seconds"]) == (10, 6.472)
    (tmp_path / "next.json").write_text('{"version": 99}')
    with pytest.raises(FileError, match=r"next\.json: a newer Tenor"):
        read_attempt(tmp_path / "next.json")
