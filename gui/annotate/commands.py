"""The one table of commands. It feeds the menus, the keys and the shortcut sheet."""

from collections.abc import Callable

from tenor.gui.annotate.desk import Desk
from tenor.gui.annotate.exchange import Exchange
from tenor.gui.annotate.helpers import Helpers
from tenor.gui.annotate.inspector import Inspector
from tenor.gui.annotate.keys import Command, Commands
from tenor.gui.annotate.panel import Panel


def commands(
    desk: Desk,
    panel: Panel,
    inspector: Inspector,
    helpers: Helpers,
    exchange: Exchange,
    show_keys: Callable[[], None],
) -> Commands:
    timeline, canvas = desk.timeline, desk.timeline.canvas
    return {
        "&Listen": [
            Command("Play or stop", "Space", timeline.toggle),
            Command("Play the selection", "Shift+Space", desk.play_selection),
            Command("Loop on or off", "L", timeline.loop.click),
            Command("Slow playback on or off", "W", timeline.toggle_slow),
            Command("Zoom in", "+", lambda: canvas.zoom(0.5)),
            Command("Zoom out", "-", lambda: canvas.zoom(2)),
            Command("Zoom to the selection", "Z", desk.zoom_to_selection),
            Command("Show the whole recording", "F", lambda: canvas.show_span(0, 1e9)),
        ],
        "&Go": [
            Command("Next segment", "Alt+Right", lambda: desk.step(1)),
            Command("Previous segment", "Alt+Left", lambda: desk.step(-1)),
            Command("Next unlabelled segment", "G", desk.next_waiting),
            Command("Next tier", "Alt+Down", lambda: desk.step_tier(1)),
            Command("Previous tier", "Alt+Up", lambda: desk.step_tier(-1)),
            Command("Next recording", "PgDown", lambda: desk.step_recording(1)),
            Command("Previous recording", "PgUp", lambda: desk.step_recording(-1)),
        ],
        "&Segment": [
            Command("Add the selection as a segment", "Return", desk.add),
            Command("Start it at the cursor", "I", lambda: desk.move(canvas.time, None)),
            Command("End it at the cursor", "O", lambda: desk.move(None, canvas.time)),
            Command("Split at the cursor", "S", desk.split),
            Command("Merge with the next", "M", desk.merge),
            Command("Delete", "Del", desk.delete),
            Command("Accept the suggestion", "A", desk.accept),
            Command("Clear the label", "Backspace", lambda: desk.write(desk.slot, "")),
            Command("Type the words or a label", "T", inspector.start_typing),
            Command("Write a note", "N", inspector.note.setFocus),
            Command("Mark as unsure", "U", desk.toggle_unsure),
        ],
        "L&abels": [
            Command("New tier\u2026", "", panel.new_tier),
            Command("Edit this tier and its classes\u2026", "", panel.edit_tier),
            Command("Cut recordings\u2026", "Ctrl+K", helpers.cut),
            Command("Transcribe\u2026", "Ctrl+T", helpers.transcribe),
            Command("Agreement between annotators\u2026", "", panel.agreement_wanted.emit),
            Command("Merge a colleague's project\u2026", "", exchange.merge),
            Command("Import annotation files\u2026", "Ctrl+I", exchange.import_files),
            Command("Import a folder of them\u2026", "", exchange.import_folder),
            Command("Export annotations\u2026", "Ctrl+E", exchange.export),
            Command("Export labelled clips\u2026", "", exchange.export_clips),
            Command("All keys", "?", show_keys),
        ],
    }
