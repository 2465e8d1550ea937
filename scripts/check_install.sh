#!/usr/bin/env bash
# Install the committed project as a wheel and from its git URL, then use each away from the checkout.
# The libraries are the newest, as a user's pip would choose them. The first argument names the
# Python to try; python3 by default.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"
export TENOR_HOME="$work/home" TENOR_CACHE="$work/cache" QT_QPA_PLATFORM="${QT_QPA_PLATFORM:-offscreen}"

"${1:-python3}" -m venv venv
git clone -q "$root" source
venv/bin/pip wheel -q --no-deps --wheel-dir dist ./source
for origin in dist/tenor-*.whl "git+file://$root"; do
    venv/bin/pip uninstall -q -y tenor 2>/dev/null
    venv/bin/pip install -q "$origin"
    echo "== $origin"
    venv/bin/tenor evaluate demo --target arousal --features mrcg --no-cache
    venv/bin/tenor predict source/resources/demo/story-01.opus --model arousal
    venv/bin/tenor transcribe source/resources/demo/story-01.opus
    timeout 300 venv/bin/python - <<'PYTHON'
from PySide6.QtCore import QTimer
from tenor.cli.main import main
from tenor.gui.app import application
from tenor.gui.window import PAGES, Window

app, timer = application(), QTimer(interval=500)

def look():
    (window,) = (each for each in app.topLevelWidgets() if isinstance(each, Window))
    if window.session.project and not window.session.jobs.running():
        timer.stop()
        shown = [name for name in PAGES if window.show_page(name).isVisible()]
        print("The window shows", window.windowTitle(), "with", *shown)
        window.close()

timer.timeout.connect(look)
timer.start()
raise SystemExit(main(["demo"]))
PYTHON
done
