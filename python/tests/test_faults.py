"""Errors, warnings, progress and Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pyarrow
import pytest
from conftest import SPRING

import linkfold


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: linkfold.links(SPRING, to="sight"), linkfold.UsageError, "invalid value 'sight' for 'to'"),
        (lambda: linkfold.links(SPRING, fold_ww=True), linkfold.KeywordError, "the nearest is 'fold_www'"),
        (lambda: linkfold.links(SPRING, fold_www="no"), linkfold.KeywordError, "True or False"),
        (lambda: linkfold.links(SPRING, top=-1), linkfold.UsageError, "'top'"),
        (lambda: linkfold.links(SPRING, kinds=[]), linkfold.UsageError, "kinds is empty"),
        (lambda: linkfold.links(SPRING, top=[1]), linkfold.KeywordError, "top cannot be a list"),
        (lambda: linkfold.backlinks(SPRING), linkfold.KeywordError, "'of'"),
        (lambda: linkfold.nodes(SPRING, damping=0.5), linkfold.UsageError, 'damping needs measure="pagerank"'),
        (lambda: linkfold.links([]), linkfold.UsageError, "required"),
        (lambda: linkfold.links("missing.warc"), linkfold.FileError, "missing.warc"),
        (lambda: linkfold.links(pyarrow.table({"x": [1.5], "y": [2]})), linkfold.InputError, "table 1"),
        (lambda: linkfold.Store.open("fixtures"), linkfold.InputError, "not a store"),
        (lambda: linkfold.links(SPRING).write("no/folder.tsv"), linkfold.FileError, "its folder does not exist"),
    ],
)
def test_a_fault_is_an_error_in_pythons_words(call, error, words):
    with pytest.raises(error) as raised:
        call()
    assert isinstance(raised.value, linkfold.Error) and words in str(raised.value) and "--" not in str(raised.value)


def test_warnings_and_damage_are_shown_at_the_callers_line():
    Path("cut.warc").write_bytes(Path(SPRING).read_bytes()[:-200])
    with pytest.warns(linkfold.DamageWarning, match="cut.warc: offset") as caught:
        assert len(linkfold.links("cut.warc", quiet=True)) > 0
    assert caught[0].filename == __file__
    with pytest.warns(linkfold.LinkfoldWarning, match="nothing matches target_in slip.example"):
        assert "slip.example" in linkfold.links(SPRING, target_in=["example", "slip.example"]).warnings[0]


ENDLESS = """
import signal, sys
# Python installs no handler in a background job, which ignores SIGINT.
signal.signal(signal.SIGINT, signal.default_int_handler)
import linkfold, pyarrow
handlers = open('/proc/self/status').read().split('SigCgt:')[1].split()[0]
sys.modules['ipykernel'] = sys
try:
    linkfold.Store.init('web').add([pyarrow.table({'source': ['a.example'], 'target': ['b.example']}), 'pipe'], crawl='one')
except KeyboardInterrupt:
    now = open('/proc/self/status').read().split('SigCgt:')[1].split()[0]
    print((int(now, 16) ^ int(handlers, 16)) & 0x7fffffff, linkfold.Store.open('web').status()['crawls'])
"""


def test_long_work_shows_progress_and_ctrl_c_leaves_nothing():
    os.mkfifo("pipe")
    os.mkdir("temp")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], env={**os.environ, "TMPDIR": "temp"}, **pipes) as child:

        def feed():
            with open("pipe", "wb", buffering=0) as pipe, pytest.raises(BrokenPipeError):
                while True:
                    pipe.write(b"http://a.example/\thttp://b.example/\n" * 1000)

        feeder = threading.Thread(target=feed, daemon=True)
        feeder.start()
        assert child.stderr.read(len("\nlinkfold: read")) == "\nlinkfold: read"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "0 []\n"
        feeder.join()
    assert not os.listdir("temp")


SILENT = """
import os, signal, threading, linkfold
signal.signal(signal.SIGINT, signal.default_int_handler)
store = linkfold.Store.init('web')
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    store.add('pipe', crawl='one')
except KeyboardInterrupt:
    print(store.add('fixtures/wetlands.warc', crawl='two', quiet=True).commit)
"""


def test_ctrl_c_ends_work_that_waits_for_input_and_frees_the_store():
    os.mkfifo("pipe")
    assert subprocess.run([sys.executable, "-c", SILENT], stdout=subprocess.PIPE, text=True, timeout=60).stdout == "2\n"


def test_other_threads_run_while_it_counts():
    os.mkfifo("pipe")
    feeder = threading.Timer(0.2, lambda: Path("pipe").write_text("a.example/\tb.example/\n"))
    feeder.start()
    assert list(linkfold.links("pipe", quiet=True)) == [("a.example", "b.example", 1)]


def test_the_wheel_installs_the_command():
    command = [Path(sys.executable).with_name("linkfold"), "colinks", SPRING, "--top", "1"]
    assert "birdatlas.example\ttidetables.example\t4\t4" in subprocess.run(command, capture_output=True, text=True).stdout
    assert subprocess.run([*command, "--slip"], capture_output=True).returncode == 2
