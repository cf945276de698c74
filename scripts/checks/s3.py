"""Count from a real S3 server on loopback, which this script starts and stops, and compare with local files.

check_s3.py RCLONE
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.measure import LINKFOLD, SCRIPTS


def wait_for(port: int) -> None:
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    sys.exit("the S3 server did not start")


def check(folder: Path, port: int) -> None:
    settings = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    settings |= {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "NO_PROXY": "127.0.0.1"}
    settings |= {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}", "AWS_EC2_METADATA_DISABLED": "true"}
    settings |= {"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials")}
    (folder / "credentials").write_text("[lab]\naws_access_key_id = test\naws_secret_access_key = test-secret\n")

    def linkfold(*arguments: object, **changed: str) -> subprocess.CompletedProcess[str]:
        command = [LINKFOLD, *map(str, arguments)]
        return subprocess.run(command, env=settings | changed, capture_output=True, text=True, check=False)

    crawl = folder / "bucket/crawl"
    generate = [sys.executable, str(SCRIPTS / "synth_crawl.py"), str(crawl), "--links", "60000", "--shards", "3"]
    subprocess.run([*generate, "--format", "wat"], check=True, capture_output=True)
    shutil.copy(SCRIPTS.parent / "fixtures/wetlands.warc", crawl / "wet lands+é.warc")
    linkfold("extract", "--captures", SCRIPTS.parent / "fixtures/wetlands-autumn.warc", "-o", crawl / "p").check_returncode()
    keys = [f"crawl/{file.name}" for file in crawl.iterdir()]
    (folder / "bucket/paths").write_text("\n".join(keys))
    ways = [["s3://bucket/crawl/"], [f"s3://bucket/{key}" for key in keys]]
    ways.append(["--paths", "s3://bucket/paths", "--prefix", "s3://bucket"])
    for job in ["urls", "links", "colinks"]:
        local = linkfold(job, crawl, "--top", 5000).stdout
        for inputs in ways:
            remote = linkfold(job, *inputs, "--top", 5000)
            assert remote.returncode == 0 and remote.stdout == local and local.count("\n") > 10, remote.stderr
    by_profile = linkfold("urls", *ways[0], AWS_PROFILE="lab", AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="")
    assert by_profile.returncode == 0 and by_profile.stdout == linkfold("urls", crawl).stdout, by_profile.stderr
    for ran, words in [
        (linkfold("urls", "s3://bucket/absent"), "404"),
        (linkfold("urls", "s3://bucket/absent/"), "s3://bucket/absent/"),
        (linkfold("urls", f"s3://bucket/{keys[0]}", AWS_SECRET_ACCESS_KEY="wrong"), "403"),
    ]:
        assert ran.returncode == 1 and words in ran.stderr and "Signature=" not in ran.stderr, ran.stderr
    print("S3: 10 counts equal those from local files, and 3 faults are reported")


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--addr", f"127.0.0.1:{port}", "--auth-key", "test,test-secret", "--dir-cache-time", "0s"]
        server = subprocess.Popen([sys.argv[1], "serve", "s3", folder, *options], stderr=subprocess.DEVNULL)
        try:
            wait_for(port)
            check(Path(folder), port)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
