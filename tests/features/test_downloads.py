"""A first download, against a local stand-in for the hub that serves the real weights."""

import http.server
import os
import subprocess
import sys
import threading

import pytest
from support import DEMO, tenor

from tenor.core.features.sets import FEATURE_SETS
from tenor.core.runtime.work import quiet


@pytest.fixture
def hub(tmp_path):
    weights = FEATURE_SETS["whisper-tiny"].weights
    content = weights.fetch(quiet).read_bytes()

    class Handler(http.server.BaseHTTPRequestHandler):
        cut = False

        def do_HEAD(self):
            found = self.path.endswith(weights.name)
            start = int(self.headers.get("Range", "bytes=0-")[6:].split("-")[0])
            self.send_response(404 if not found else 206 if start else 200)
            self.send_header("Content-Length", str((len(content) - start) * found))
            self.send_header("X-Repo-Commit", weights.revision)
            self.send_header("ETag", '"weights"')
            self.end_headers()
            return content[start:] if found else b""

        def do_GET(self):
            body = self.do_HEAD()
            self.wfile.write(body[:1000] if self.cut else body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield Handler, os.environ | {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub")}
        server.shutdown()


@pytest.mark.extended
def test_a_download_cut_short_says_so_and_a_retry_works(hub, tmp_path):
    server, environment = hub
    command = ["features", DEMO / "story-01.opus", "--features", "whisper-tiny", "--no-cache"]
    command += ["--out", tmp_path / "f.npz"]
    server.cut = True
    assert "could not be downloaded" in tenor(*command, env=environment, status=1).stderr
    server.cut = False
    assert "1536 features" in tenor(*command, env=environment).stdout


@pytest.mark.extended
def test_a_download_reports_often_and_clears_up_after_a_killed_one(hub, tmp_path):
    weights = FEATURE_SETS["whisper-tiny"].weights
    blobs = tmp_path / "hub" / f"models--{weights.repo.replace('/', '--')}" / "blobs"
    blobs.mkdir(parents=True)
    (blobs / "weights.0123abcd.incomplete").write_bytes(b"left")
    code = """if True:
        from tenor.core.errors import Cancelled
        from tenor.core.features.sets import FEATURE_SETS

        def progress(stage, done, total):
            if done:
                print(done)
                raise Cancelled

        FEATURE_SETS["whisper-tiny"].weights.fetch(progress)
    """
    done = subprocess.run([sys.executable, "-c", code], env=hub[1], capture_output=True, text=True)
    assert "Cancelled" in done.stderr and int(done.stdout) < 10**5
    assert not list(blobs.glob("*.incomplete"))
