"""`tolk data fetch` against a local server, with archives that Python's tarfile made."""

import gzip
import hashlib
import http.server
import io
import os
import ssl
import subprocess
import tarfile
import threading
import time

import pytest
import yaml
from conftest import BUILD, ROOT, SAMPLE

TOLK = BUILD / "tolk"


def archive(members, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as tar:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def corpus(name, first, language, pack=lambda text: text):
    sides = {"en": "train.en", language: "train.de"}
    return {
        name.format(code): pack(
            b"".join((SAMPLE / file).read_bytes().splitlines(True)[first:][:40])
        )
        for code, file in sides.items()
    }


def wmt14(language):
    pair = language + "-en.{}"
    files = {
        "training-parallel-europarl-v7.tgz": corpus("training/europarl-v7." + pair, 0, language),
        "training-parallel-commoncrawl.tgz": corpus("./commoncrawl." + pair, 40, language),
        "training-parallel-nc-v9.tgz": corpus("training/news-commentary-v9." + pair, 80, language),
        "training-parallel-un.tgz": corpus("un/undoc.2000." + pair, 120, language),
        "dev.tgz": corpus("dev/newstest2013.{}", 200, language) | {"../unwanted": b"x"},
    }
    giga = corpus("giga-fren.release2.fixed.{}.gz", 160, language, gzip.compress)
    served = {f"/wmt14/{name}": archive(members) for name, members in files.items()}
    return served | {"/wmt14/training-giga-fren.tar": archive(giga, "w")}


class Mirror(http.server.ThreadingHTTPServer):
    def __init__(self, data):
        super().__init__(("127.0.0.1", 0), Handler)
        self.data = data
        self.scheme = "http"
        self.files = {}
        self.fault = None
        self.first_faults = []
        self.requests = []
        self.has_own_checksums = True
        self.stalled = threading.Event()
        self.released = threading.Event()

    def write_manifest(self):
        manifest = yaml.safe_load((ROOT / "data/datasets.yaml").read_text())
        bodies = {path.rpartition("/")[2]: body for path, body in self.files.items()}
        for address, published in manifest["checksums"].items():
            digest = hashlib.md5 if len(published) == 32 else hashlib.sha256
            manifest["checksums"][address] = digest(
                bodies.get(address.rpartition("/")[2], b"")
            ).hexdigest()
        file = self.data.with_name("datasets.yaml")
        file.write_text(yaml.safe_dump(manifest))
        return file

    def start(self, *arguments):
        address = f"{self.scheme}://127.0.0.1:{self.server_port}"
        variables = os.environ | {"TOLK_DATA_DIR": str(self.data), "TOLK_DATA_MIRROR": address}
        if self.has_own_checksums:
            variables["TOLK_DATASETS"] = str(self.write_manifest())
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [TOLK, *arguments], env=variables, stdout=pipe, stderr=pipe, text=True
        )

    def run(self, *arguments):
        process = self.start(*arguments)
        errors = process.communicate(timeout=120)[1]
        return process.returncode, errors


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body, fault = self.server.files.get(self.path), self.server.fault
        if body is None:
            self.send_error(404)
            return
        self.server.requests.append((time.monotonic(), self.headers))
        if self.server.first_faults:
            self.fail_once(self.server.first_faults.pop(0), body)
            return
        if self.headers["Range"] and not fault:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
            body = body[start:]
        else:
            self.send_response(200)
        if fault != "cut without a length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "wrong checksum":
            self.wfile.write(body[:-8] + bytes(4) + body[-4:])
        else:
            self.wfile.write(body[:-4] if fault else body)
        if fault == "stall":
            self.server.stalled.set()
            self.server.released.wait()

    def fail_once(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) if status == 200 else 0))
        self.send_header("Retry-After", "2" if status == 429 else "0")
        self.end_headers()
        if status == 200:
            self.wfile.write(body[:100])

    def log_message(self, *_):
        pass


@pytest.fixture
def served(tmp_path):
    server = Mirror(tmp_path / "data")
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(("language", "size", "pairs"), [("de", "base", 120), ("fr", "big", 200)])
def test_the_papers_presets_fetch_their_corpora(served, tmp_path, language, size, pairs):
    served.files = wmt14(language)
    command = [
        "train",
        ROOT / f"configs/wmt14-en-{language}-{size}.yaml",
        "--out",
        tmp_path / "run",
    ]
    command += ["model.d_model=32", "model.d_ff=32", "decoding.max_extra_tokens=1"]
    status, errors = served.run(*command, "training.max_steps=1")
    assert status == 0 and f"{pairs} training pairs" in errors and "BLEU" in errors, errors
    assert not list(tmp_path.rglob("unwanted"))
    served.files = {}
    assert "Finished at step 2" in served.run(*command, "training.max_steps=2")[1]


@pytest.mark.parametrize("fault", ["cut", "cut without a length", "wrong checksum", "stall"])
def test_an_interrupted_download_leaves_nothing_that_counts(served, fault):
    served.files, served.fault = wmt14("de"), fault
    process = served.start("data", "fetch", "wmt14-en-de")
    if fault == "stall":
        assert served.stalled.wait(60)
        process.kill()
    process.communicate(timeout=60)
    assert process.returncode == {"stall": -9, "cut": 1}.get(fault, 2)
    assert all(file.suffix == ".tolk-partial" for file in (served.data / "wmt14").iterdir())

    served.fault = None
    assert served.run("data", "fetch", "wmt14-en-de")[0] == 0
    assert len(list((served.data / "wmt14").iterdir())) == 8
    wanted = corpus("{}", 40, "de")["de"]
    assert (served.data / "wmt14/commoncrawl.de-en.de").read_bytes() == wanted


def test_a_test_set_comes_from_its_sgml_or_from_a_mirrors_copy(served):
    sgml = b'<doc id="a">\n<p>\n<seg id="1">R&D <1></seg>\r\n<seg id="2">two</seg>\n</p>\n</doc>\n'
    served.files = {
        "/newstest/test-full.tgz": archive({"test-full/newstest2014-deen-ref.de.sgm": sgml}),
        "/newstest/newstest2014.en-de.en.gz": gzip.compress(b"one\ntwo\n"),
    }
    served.fault = "cut without a length"
    assert "cut short" in served.run("data", "fetch", "newstest2014-en-de")[1]
    served.fault = None
    assert served.run("data", "fetch", "newstest2014-en-de")[0] == 0
    files = sorted((served.data / "newstest").iterdir())
    assert [gzip.decompress(file.read_bytes()) for file in files] == [
        b"R&D <1>\ntwo\n",
        b"one\ntwo\n",
    ]


def test_a_download_is_tried_again_and_goes_on_where_it_broke_off(served):
    served.files, served.first_faults = wmt14("de"), [429, 200, 503]
    status, errors = served.run("data", "fetch", "wmt14-en-de")
    assert status == 0, errors
    times, headers = zip(*served.requests[:4], strict=True)
    assert times[1] - times[0] >= 2
    assert [one["Range"] for one in headers] == [None, None, "bytes=100-", "bytes=100-"]
    assert headers[0]["User-Agent"].startswith("tolk/")


def test_an_archive_that_is_not_the_published_one_is_refused(served):
    served.files, served.has_own_checksums = wmt14("de"), False
    status, errors = served.run("data", "fetch", "wmt14-en-de")
    assert status == 2 and "wrong checksum" in errors
    assert not list((served.data / "wmt14").iterdir())


def test_a_download_that_fails_advises_a_mirror_which_serves_it(served):
    assert "TOLK_DATA_MIRROR can name" in served.run("data", "fetch", "wmt14-en-de")[1]
    served.files = wmt14("de")
    assert served.run("data", "fetch", "wmt14-en-de")[0] == 0


def test_a_server_is_trusted_by_ssl_cert_file(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=mirror"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    with Mirror(tmp_path / "data") as server:
        server.socket, server.scheme = context.wrap_socket(server.socket, server_side=True), "https"
        server.files = wmt14("de")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        assert server.run("data", "fetch", "wmt14-en-de")[0] == 1
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert server.run("data", "fetch", "wmt14-en-de")[0] == 0
        server.shutdown()
