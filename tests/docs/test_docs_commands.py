"""Runs each command in the manual, from a block or a code span, with real values for its placeholders."""

import re
import shlex

import manual
from harness import ROOT, main, program
from stage import Stage, started

VALUES = {"COMMAND": "./app", "FILE": "crash.txt", "PROFILE": "app.profile", "HOST": "app.apk",
          "PLUGIN": "patch.jar", "NAME": "heap", "options": "--observe"}
RESULTS = {"run": "parsed", "threads": "pool-#", "top": "pool-#", "doctor": "Room for|threads_left",
           "explain": "ran out of address space", "advise": "parser-#", "dexcheck": "1 class in both"}
VARIABLE = r"\b([A-Z_]+)=(\S+)"


def commands():
    """Each command once. Two spaces begin its comment."""
    lines = [line for page in manual.PAGES for block in manual.blocks(page) if manual.is_commands(block)
             for line in block.splitlines() if line]
    lines += [span for _, span in manual.all_spans() if manual.COMMAND.match(span)]
    return list(dict.fromkeys(line.split("  ")[0] for line in lines))


def forms(command):
    """A synopsis without each [part], and with each of the part's|choices."""
    part = re.search(r"\[(--\S+ )?([^]]+)\]", command)
    if not part:
        return [re.sub(rf"\b({'|'.join(VALUES)})\b(\.\.\.)?", lambda word: VALUES[word[1]], command)]
    choices = ["", *((part[1] or "") + choice for choice in part[2].split("|"))]
    return [form for choice in choices for form in forms(command.replace(part[0], choice, 1))]


class Commands(Stage):
    def test_each_command(self):
        self.add_app()
        self.add_profile()
        self.add_crash()
        self.add_hot_fix()
        ways = {r"\bheadroom ": self.headroom, r"^\S*\s*\bmake\b": self.make, r"\bctest ": self.ctest,
                r"^cmake ": self.cmake, r"\bbuild/fuzz/": self.fuzzer, r"\bpython3 \S+\.py": self.long_script,
                r"^(\.ci/run|build/tests/)": self.long_program}
        for command in commands():
            for form in forms(command):
                with self.subTest(form):
                    way = next((way for pattern, way in ways.items() if re.search(pattern, form)), None)
                    self.assertIsNotNone(way, "no way to run this is known")
                    way(form)

    def headroom(self, command):
        name = re.search(r"headroom (\w+)", command)[1]
        if command.strip() == f"headroom {name}" and name != "doctor":
            command += " --help"  # it is only being named
        if re.match(r"headroom run (?!.*(-- |--help))", command):
            command = command.replace("crash.txt", "written") + " -- ./app"
        if re.search(r"\bPID\b", command):
            pid = self.enterContext(started(program("waiters"), "pool", 3)).pid
            # `top` goes on until the process ends.
            command = command.replace("PID", str(pid)) + f' | {{ read -r top; kill {pid}; echo "$top"; cat; }}'
        result = self.shell(command, check=False)
        patch_wins = "patch.jar" in command and "parent-first" not in command
        self.assertEqual(result.returncode, int(patch_wins), result.stderr)
        self.assertRegex(result.stderr, r"\A(headroom: process \d+ has exited\n)?\Z")
        self.assertRegex(result.stdout, r"(?i)\Ausage" if "--help" in command else RESULTS[name])

    def make(self, command):
        """Goals install packages and run these tests, so make only says what it would do."""
        plan = self.shell(command.replace("make", "make -n", 1)).stdout
        self.assertNotIn("Nothing to be done", plan)
        for _, value in re.findall(VARIABLE, command.partition("make")[2]):
            self.assertIn(value, plan)
        for script in re.findall(r"\b\w+/[\w/]+\.py", plan):
            self.assertTrue((ROOT / script).exists(), script)

    def ctest(self, command):
        """Each name selects a test, and its folder reads each variable."""
        words = shlex.split(command)
        selected = re.findall(r"Test +#\d+: (\S+)", self.shell(command + " -N").stdout)
        for pattern in words[words.index("-R") + 1].split("|"):
            self.assertTrue(any(re.search(pattern, name) for name in selected), pattern)
        folders = {path.parent for name in selected for path in ROOT.glob(f"tests/*/{name}.*")}
        sources = "".join(path.read_text() for folder in folders for path in folder.glob("*.py"))
        for name, _ in re.findall(VARIABLE, command):
            self.assertTrue(f'"{name}"' in sources, f"no selected test reads {name}")

    def cmake(self, command):
        result = self.shell(command, timeout=400)
        self.assertNotIn("Warning", result.stderr)
        if "--build" in command:
            self.assertTrue(list(self.folder.glob(f"{command.split()[-1]}/lib/headroom/*/libheadroom-preload.so")))

    def fuzzer(self, command):
        self.assertIn("DONE", self.shell(re.sub(r"-max_total_time=\d+", "-runs=100 -seed=1", command)).stderr)

    def long_script(self, command):
        """It takes minutes, or rewrites a page. It is loaded, with its imports, and not started."""
        before, script = re.match(r"(.*python3) (\S+)", command).groups()
        self.shell(f"{before} -B -c 'import importlib, sys; sys.path.insert(0, sys.argv[1]); "
                   f"importlib.import_module(sys.argv[2])' $(dirname {script}) $(basename {script} .py)",
                   env={"PYTHONPATH": ""})

    def long_program(self, command):
        """CI runs it already."""
        self.shell(f"test -x {command.split()[0]}")


if __name__ == "__main__":
    main()
