"""Delete a recording for good, after saying what goes and what stays."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tenor.core.feedback import library
from tenor.core.project.records import Recording
from tenor.core.project.store import Project
from tenor.gui.feedback.desk import Desk
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs


def _fate_of_file(project: Project, recording: Recording) -> str:
    if not (file := recording.file):
        return "Your turn files stay."
    if not file.exists():
        return f"Its file is no longer at {file}. If it was moved or renamed, it stays there."
    if library.is_own_media(project, recording):
        return "Tenor recorded it, so the file is deleted too."
    return f"The file stays at {file}."


def ask_to_delete(
    page: QWidget, session: Session, desk: Desk, recording: Recording, failed: Callable[[str], None]
) -> None:
    """The slow part comes first, in a job. If that is cancelled, the recording stays whole."""
    project = session.project
    assert project

    def let_go() -> None:
        desk.cancel(recording)
        if desk.recording == recording:
            desk.open(None)
        session.player.close()
        if recording.file:
            session.pictures.forget(recording.file)

    def finish(_: None) -> None:
        let_go()
        if recording.id in session.corpus.recordings:
            session.edit(library.delete_recording, recording)

    def delete() -> None:
        let_go()
        session.jobs.start(
            f"Deleting {recording.name}",
            lambda _: library.erase_copies(project, recording),
            done=finish,
            failed=lambda why: failed(f"It was not deleted. {why}"),
        )

    text = (
        f"Delete {recording.name} from this project, with its transcript, labels, comments "
        f"and cached features? This cannot be undone.\n\n{_fate_of_file(project, recording)} "
        "Reports that you saved, and models that learnt from it, stay as they are."
    )
    dialogs.confirm(page, "Delete the recording", text, "Delete", delete, loses=True)
