"""Whatever came before, a request gets the same toolkit: seeded random histories of one home."""

import json
import os
import random
import re
import shutil
import signal
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from rig.box import PLATFORM, snapshot
from rig.python import Environment
from rig.site import add_libraries, bytes_of_archives

pytestmark = pytest.mark.native

SEEDS = range(int(os.environ.get("CUDAUP_HISTORIES", 1 if os.environ.get("CUDAUP_SANITIZED") else 6)))
STEPS = 14
SPECS = ["12", "12.8", "12.8.0", "12.8.1"]
LIBRARIES = ["cublas", "curand", "cudnn", "cudnn@9.8"]
FILTERS = [{}, {}, {"link-only": "true"}, {"link-only": "true"}, {"runtime-only": "true"}, {"static": "true"}]


@dataclass
class Request:
    folder: Path
    words: dict = field(default_factory=dict)  # as flags
    project: dict = field(default_factory=dict)  # as its cudaup.yaml has them

    def spelled(self):
        """So that the released program can play these histories too."""
        return {name: value for name, value in self.words.items() if name != "static"} | (
            {"no-static": "false"} if "static" in self.words else {}
        )

    def flags(self, **changes):
        return [value if name == "cuda" else f"--{name}={value}" for name, value in (self.spelled() | changes).items()]

    def allows_stubs(self):
        return "for" in self.words or "link-only" in self.project | self.words


def abilities(root):
    """What a build or a program can do with a tree."""
    found = {("include", path.name) for path in root.glob("include/*.h")} | {
        ("run", path.name) for path in root.glob("bin/*")
    }
    for path in [*root.glob("lib64/*.so"), *root.glob("lib64/*.a"), *root.glob("lib64/stubs/*.so")]:
        found |= {("link", path.name)} | ({("load", path.name)} if path.parent.name == "lib64" else set())
    return found


def stubs_in(root):
    able = abilities(root)
    return {name for verb, name in able if verb == "link" and ("load", name) not in able} - {"libcuda.so"}


def files_of(root):
    return {
        name: what
        for name, what in snapshot(root, times=True).items()
        if (root / name).is_file() and not name.startswith((".cudaup", "version.json"))
    }


class History:
    def __init__(self, box, seed, killer):
        self.box, self.chance, self.killer = box, random.Random(seed), killer
        self.given, self.served, self.count = {}, [], 0
        self.locked = Request(self.new_folder("locked"))
        self.venv = Environment(box.folder / "venv")
        self.venv.torch_with_wheels("12.8.1")

    def new_folder(self, name):
        self.count += 1
        folder = self.box.folder / f"{name}-{self.count}"
        folder.mkdir()
        return folder

    def some_words(self):
        libraries = self.chance.sample(LIBRARIES, self.chance.randint(1, 2))
        words = {"cuda": self.chance.choice(SPECS)} | self.chance.choice(FILTERS)
        if "runtime-only" not in words:
            libraries = ["compiler", *libraries, *self.chance.choice([[], [], ["curand-static"]])]
        return words | {"components": ",".join(libraries)} | self.chance.choice([{}, {}, {}, {"source": "redist"}])

    def write_project(self, request):
        (request.folder / "cudaup.yaml").write_text(
            "".join(f"{name}: '{value}'\n" for name, value in request.project.items())
        )

    def trees_named(self, request):
        """By each command that names one."""

        def ask(*command):
            return self.box.run(*command[:1], *request.flags(), *command[1:], cwd=request.folder).stdout

        trees = {
            "resolve": json.loads(ask("resolve", "--json"))["prefix"],
            "env": json.loads(ask("env", "--json"))["CUDA_HOME"],
            "which": ask("which").strip(),
            "run": ask("run", "--", "printenv", "CUDA_HOME").strip(),
        }
        if not request.words:
            trees["hook"] = re.search("CUDA_HOME='(.*)'", ask("hook", "bash"))[1]
        return trees

    def what_an_empty_home_gets(self, request, release):
        changes = {} if request is self.locked or request.folder == self.locked.folder else {"cuda": release}
        changes |= {"prefix": self.new_folder("prefix")} if "prefix" in request.words else {}
        env = {"CUDAUP_HOME": self.new_folder("home"), "CUDAUP_MIRROR": self.box.mirror.root}
        return self.box.install(*request.flags(**changes), env=env, cwd=request.folder)

    def check_tree(self, request, root, release):
        assert abilities(self.what_an_empty_home_gets(request, release)) <= abilities(root)
        # A prefix is one tree, whatever is asked of it, so it keeps the stubs that it was given.
        assert request.allows_stubs() or "prefix" in request.words or not stubs_in(root)
        self.check_nothing_changed()
        self.given[root] = files_of(root)

    def check_nothing_changed(self):
        for root, files in self.given.items():
            assert files.items() <= files_of(root).items(), root

    def install(self, request, may_resume=False):
        print(request)
        requests = self.box.server.requests
        requests.clear()
        done = self.box.json("install", *request.flags(), cwd=request.folder)
        said, came = done["download_bytes"], bytes_of_archives(self.box.server)
        assert came <= 1.5 * said + 100 and (came >= said / 2 or may_resume)
        requests.clear()
        assert self.box.json("install", *request.flags(), cwd=request.folder)["prefix"] == done["prefix"]
        trees = self.trees_named(request)
        assert set(trees.values()) == {done["prefix"]} and not requests, trees
        self.check_tree(request, Path(done["prefix"]), done["release"])
        self.served.append(request)
        return Path(done["prefix"])

    def by_flags(self):
        self.install(Request(self.box.cwd, self.some_words()))

    def by_project(self):
        request = Request(self.new_folder("project"), project=self.some_words())
        self.write_project(request)
        self.install(request)

    def again(self):
        if self.served:
            self.install(self.chance.choice(self.served))

    def by_lock(self):
        """The lock only gains, so the project keeps its path."""
        locked, before = self.locked, self.locked.project and self.install(self.locked)
        names = (
            locked.project.get("components", "compiler") + "," + self.chance.choice(["cublas", "curand", "cudnn@9.8"])
        )
        locked.project = {"cuda": "12.8", "components": names, "platforms": PLATFORM}
        self.write_project(locked)
        self.box.run("lock", cwd=locked.folder)
        assert self.install(locked) == before or not before
        self.install(Request(locked.folder, self.chance.choice(FILTERS[2:]) | {"locked": "true"}, locked.project))

    def in_prefix(self):
        words = self.some_words() | {"cuda": "12.8.1", "prefix": self.box.folder / "prefix"}
        words = {name: value for name, value in words.items() if name != "source"}
        self.install(
            Request(self.box.cwd, words | {"components": re.sub("cudnn(@9.8)?", "cudnn@9.8", words["components"])})
        )

    def for_python(self):
        more = self.chance.choice([{}, {"components": "curand"}, {"link-only": "true"}])
        self.install(Request(self.box.cwd, {"for": self.venv.root} | more))

    def in_workspace(self):
        """The job then edits its toolkit, which must reach no other."""
        request = Request(self.new_folder("workspace"), self.some_words())
        output = request.folder / "output"
        env = {
            "RUNNER_TEMP": self.new_folder("temp"),
            "GITHUB_OUTPUT": output,
            "CUDAUP_INPUTS": json.dumps(request.spelled()),
        }
        self.box.run("action", "install", env=env, cwd=request.folder)
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        root = Path(outputs["path"])
        assert set(self.trees_named(request).values()) == {str(root)} and root not in self.given
        self.check_tree(request, root, outputs["release"])
        for path in root.glob("share/licenses/*/LICENSE"):
            path.write_text("edited by the job")
        self.given[root] = files_of(root)

    def killed(self):
        request = Request(self.box.cwd, self.some_words())
        env = {"LD_PRELOAD": self.killer, "KILL_SIGNAL": int(signal.SIGKILL), "KILL_AT": self.chance.randint(1, 150)}
        self.box.run("install", *request.flags(), env=env, code=None)
        self.check_nothing_changed()
        self.install(request, may_resume=True)

    def removed(self):
        for name in self.chance.sample(self.box.installed(), min(1, len(self.box.installed()))):
            self.box.run("remove", name)
            self.given.pop(self.box.home / "toolkits" / name, None)
        self.box.run("gc")

    def mirrored(self):
        """Whatever `mirror` wrote for a request or a lock installs it, offline."""
        is_locked = self.locked.project and self.chance.random() < 0.5
        request = (
            Request(self.locked.folder, self.chance.choice(FILTERS))
            if is_locked
            else Request(self.box.cwd, self.some_words())
        )
        copy, env = self.new_folder("mirror"), {"CUDAUP_HOME": self.new_folder("home")}
        self.box.run("mirror", copy, *request.flags(), cwd=request.folder)
        done = self.box.json("install", *request.flags(), "--offline", "--mirror", copy, env=env, cwd=request.folder)
        assert abilities(self.what_an_empty_home_gets(request, done["release"])) == abilities(Path(done["prefix"]))
        shutil.rmtree(copy)

    def play(self):
        steps = [self.by_flags, self.by_project, self.again] * 2
        steps += [
            self.by_lock,
            self.in_prefix,
            self.for_python,
            self.in_workspace,
            self.killed,
            self.removed,
            self.mirrored,
        ]
        for step in self.chance.choices(steps, k=STEPS):
            print(step.__name__)
            step()
            self.check_nothing_changed()


@pytest.mark.parametrize("seed", SEEDS)
def test_property_what_came_before_never_changes_what_a_request_gets(box, build_library, seed):
    add_libraries(box.mirror)
    History(box, seed, build_library("kill_at.c", "kill.so")).play()
