"""As much of the Hub as the real client needs to push and to load, on loopback. It records all that it is sent."""

import base64
import hashlib
import json
import os
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants

TOKEN = "hf_madeUpTokenForTests"
DROP = "drop the connection"
_ROUTE = re.compile(r"/(?:api/models/)?([^/]+/[^/]+)(?:/(\w+)/([^/]+)(?:/(.+))?)?")


@dataclass
class Repo:
    private: bool = True
    branches: dict = field(default_factory=lambda: {"main": {}})
    commits: list = field(default_factory=list)
    """The files of each commit."""

    @property
    def files(self):
        return self.branches["main"]


def _sha(files):
    return hashlib.sha1(repr(sorted(files.items())).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        hub, path = self.server, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.received.append(path.encode() + body)
        faults = next((faults for part, faults in hub.faults.items() if part in path and faults), None)
        fault = faults.pop(0) if faults else None
        if fault == DROP:
            return
        status, content, headers = (fault, b"No.", hub.fault_headers) if fault else self.route(path, body)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = respond

    def route(self, path, body):
        hub, known = self.server, self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command == "POST" and not known:
            return 401, {"error": "Invalid credentials"}, {}
        if path == "/api/validate-yaml":
            return 200, {}, {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization'] or 'me'}/{asked['name']}"
            status = 409 if name in hub.repos else 200
            hub.repos.setdefault(name, Repo(private=asked.get("visibility") == "private"))
            return status, {"url": f"{hub.url}/{name}"}, {}
        match = _ROUTE.fullmatch(path)
        repo = match and hub.repos.get(match[1])
        if not repo or (repo.private and not known):
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        return self.route_in_repo(repo, match[1], match[2], unquote(match[3] or "main"), match[4], body)

    def route_in_repo(self, repo, name, action, revision, file, body):
        if action == "branch":
            repo.branches.setdefault(revision, dict(repo.files))
        files = ({_sha(files): files for files in repo.branches.values()} | repo.branches).get(revision)
        if files is None:
            return 404, {}, {"X-Error-Code": "RevisionNotFound"}
        if action == "preupload":
            offered = json.loads(body)["files"]
            return 200, {"files": [each | {"uploadMode": "regular", "shouldIgnore": False} for each in offered]}, {}
        if action == "commit":
            self.server.accepts_commits.wait()
            lines = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
            repo.commits.append({line["path"]: base64.b64decode(line["content"]) for line in lines})
            self.server.received += repo.commits[-1].values()
            files |= repo.commits[-1]
            return 200, {"commitUrl": f"{self.server.url}/{name}/commit/{_sha(files)}", "commitOid": _sha(files)}, {}
        if action == "resolve" and file in files:
            return 200, files[file], {"ETag": hashlib.sha1(files[file]).hexdigest(), "X-Repo-Commit": _sha(files)}
        if file:
            return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": _sha(files)}
        if action == "tree":
            return 200, [{"type": "file", "path": path, "size": len(files[path]), "oid": "0"} for path in files], {}
        siblings = [{"rfilename": path} for path in files]
        return 200, {"id": name, "sha": _sha(files), "private": repo.private, "siblings": siblings}, {}

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_hub(home):
    """`faults` maps a part of a path to the statuses, or `DROP`s, that its next requests get."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub, pytest.MonkeyPatch.context() as patch:
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        hub.repos, hub.received, hub.faults, hub.fault_headers = {}, [], {}, {}
        hub.accepts_commits = threading.Event()
        hub.accepts_commits.set()
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING_FACE_"))]:
            patch.delenv(name)
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(home), "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_TELEMETRY": "1"}
        for name, value in (settings | {"no_proxy": "127.0.0.1"}).items():
            patch.setenv(name, value)
        hub.environment = dict(os.environ)
        # This process read its environment when it imported the client.
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_TOKEN_PATH", str(home / "token"))
        patch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.accepts_commits.set()
            hub.shutdown()
