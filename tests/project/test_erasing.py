from tenor.core import evaluate, open_data
from tenor.core.bench.findings import Findings
from tenor.core.bench.report import report_html
from tenor.core.bench.storage import History
from tenor.core.feedback.library import delete_recording, erase_copies
from tenor.core.formats.projects import new_project


def test_deleting_a_recording_takes_its_words_out_of_stored_runs(tmp_path, empty_cache):
    with new_project(tmp_path / "a.tenor", open_data("demo")) as project:
        history, before = History(project), evaluate(project.corpus, features="words")
        history.add(before)
        gone = next(iter(project.corpus.recordings.values()))
        words = before.results[0].setup.items[0].value("transcript")
        erase_copies(project, gone)
        delete_recording(project, gone)
        after = history.load(before.began)
    assert after.results[0].uar == before.results[0].uar
    held = repr(after.results[0].setup.items) + report_html(Findings(after, after.headline()))
    held += project.path.read_bytes().decode(errors="ignore")
    assert "story-02.opus" in held
    assert gone.name not in held and words not in held
