"""A real terminal for `headroom top`: a private tmux server."""

import contextlib
import shlex
import tempfile
from pathlib import Path

import harness
from subjects import eventually


class Terminal:
    def __init__(self, folder):
        self.socket = Path(folder) / "socket"

    def tmux(self, *words, check=True):
        return harness.run(["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *words], check=check,
                           env={"LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"}).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen_once(self, is_settled):
        """Its lines, once `is_settled` accepts them."""
        lines = eventually(lambda: self.tmux("capture-pane", "-p").splitlines(), is_settled)
        assert is_settled(lines), "\n".join(lines)
        return lines

    def screen_with(self, text):
        return self.screen_once(lambda lines: any(text in line for line in lines))


@contextlib.contextmanager
def terminal(command, columns, lines):
    """Runs a command, and then shows its status and the terminal's modes."""
    script = shlex.join(map(str, command)) + '; echo "status $?"; stty -a | grep -ow -- "-*icanon"; sleep 120'
    with tempfile.TemporaryDirectory() as folder:
        opened = Terminal(folder)
        try:
            opened.tmux("new-session", "-d", "-x", columns, "-y", lines, "trap : INT; " + script)
            yield opened
        finally:
            opened.tmux("kill-server", check=False)
