"""Kill a process of a job at a random moment, and go on from its checkpoint with another number of processes.

    python -m checks.resume [--kills 100]
"""

import argparse
import random
import re
import tempfile
import time
from pathlib import Path

from known_links import KnownLinks
from support.checking import Outcomes, expect, run_checks
from support.clustering import start_all

FILES = 16
PIPELINE = """
[analysis.inlinks]
kind = "links"
to = "site"
count = "site-page"

[analysis.pairs]
kind = "colinks"
nodes = 200
"""


def take_results(folder: Path) -> dict[str, bytes]:
    results = {file.name: file.read_bytes() for file in (folder / "out").glob("[!.]*")}
    for name in results:
        (folder / "out" / name).unlink()
    return results


def a_killed_job_gives_the_same_bytes(folder: Path, kills: int) -> Outcomes:
    rng, links, resumed = random.Random(1), KnownLinks(400_000, skewed=True), list[int]()
    links.write(folder / "in", FILES)
    (folder / "job.toml").write_text(PIPELINE)
    job = ["run", "job.toml", "in", "-o", "out", "--workers", 1, "--peer-timeout", 5]
    began = time.perf_counter()
    start_all(folder, 1, job)[0].wait()
    duration, expected = time.perf_counter() - began, take_results(folder)
    rows = (line.split("\t") for line in expected["inlinks.tsv"].decode().splitlines()[1:])
    yield expect({name: int(count) for name, count in rows} == links.inlinks(), "the first count is wrong")
    job += ["--checkpoint", "saved"]
    while len(resumed) < kills:
        processes = start_all(folder, rng.randint(1, 4), job)
        time.sleep(rng.uniform(0.1, 1) * duration)
        victim = rng.choice(processes)
        victim.kill()
        statuses = [process.wait(timeout=30) for process in processes]
        yield expect(set(statuses) <= {0, 1, -9}, f"processes ended with {statuses}")
        if victim.returncode:
            statuses = [process.wait(timeout=120) for process in start_all(folder, rng.randint(1, 4), job)]
            messages = (folder / "messages-0").read_text()
            resumed.append(sum(map(int, re.findall(r"checkpoint had (\d+)", messages))))
            yield expect(not any(statuses), f"the repeated job failed: {messages}")
        yield expect(take_results(folder) == expected and not (folder / "saved").exists(), "a result differs")
    partial = sum(0 < files < FILES for files in resumed)
    print(f"  {kills} kills: {resumed.count(0)} before any file was saved, {partial} while reading, the rest later")
    yield expect(partial, "no kill came while files were read")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    with tempfile.TemporaryDirectory() as folder:
        run_checks([a_killed_job_gives_the_same_bytes], Path(folder), parser.parse_args().kills)


if __name__ == "__main__":
    main()
