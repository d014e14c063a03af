"""What almanac is measured against. None of these applies a rule or writes a store."""

import io
import json
import sys
import urllib.request
import zipfile
from pathlib import Path
from xml.etree import ElementTree


def parse_bundle(content: bytes) -> int:
    inner = zipfile.ZipFile(io.BytesIO(zipfile.ZipFile(io.BytesIO(content)).read("bundle.zip")))
    samples = [json.loads(line) for line in inner.read("bundle/traces/headroom.jsonl").splitlines()]
    for stream in json.loads(inner.read("bundle/traces/headroom-census.json"))["data"]["result"]:
        for _, line in stream["values"]:
            json.loads(line)
    return len(samples)


def serial_harvest(base: str) -> int:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path: str) -> bytes:
        request = urllib.request.Request(f"{base}/actions/{path}")
        request.add_unredirected_header("Authorization", "Bearer none")
        with direct.open(request) as reply:
            return bytes(reply.read())

    samples = 0
    for run in json.loads(get("runs?per_page=100"))["workflow_runs"]:
        get(f"runs/{run['id']}/jobs")
        for artifact in json.loads(get(f"runs/{run['id']}/artifacts"))["artifacts"]:
            samples += parse_bundle(get(f"artifacts/{artifact['id']}/zip"))
    return samples


def count_cases(folder: str) -> int:
    count = 0
    for path in Path(folder).iterdir():
        with zipfile.ZipFile(path) as archive, archive.open("junit.xml") as member:
            for _, element in ElementTree.iterparse(member):
                count += element.tag == "testcase"
                element.clear()
    return count


def parse_bundles(folder: str, times: str) -> int:
    return sum(parse_bundle(path.read_bytes()) for _ in range(int(times)) for path in Path(folder).iterdir())


print(globals()[sys.argv[1]](*sys.argv[2:]))
